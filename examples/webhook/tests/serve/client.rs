//! An HTTP/1.1 client that can stop in the middle of a request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use crate::process::{PATIENCE, Server};

pub struct Client<S>(pub BufReader<S>);

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

impl Reply {
    pub fn response(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str::<Value>(&self.body).unwrap()["response"].take()
    }

    pub fn allowed(&self) -> bool {
        self.response()["allowed"].as_bool().unwrap()
    }
}

impl Server {
    pub fn socket(&self) -> TcpStream {
        let socket = TcpStream::connect(self.address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_nodelay(true).unwrap();
        socket
    }

    pub fn client(&self) -> Client<TcpStream> {
        Client(BufReader::new(self.socket()))
    }
}

pub fn head(path: &str, headers: &str) -> String {
    format!("POST {path} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n{headers}\r\n\r\n")
}

impl<S: Read + Write> Client<S> {
    pub fn send(&mut self, text: &str) -> io::Result<Reply> {
        self.0.get_mut().write_all(text.as_bytes())?;
        self.0.get_mut().flush()?;
        self.reply()
    }

    pub fn reply(&mut self) -> io::Result<Reply> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if self.0.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let head = head.to_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        self.0.read_exact(&mut body)?;
        Ok(Reply { status: head[9..12].parse().unwrap(), head, body: String::from_utf8(body).unwrap() })
    }

    pub fn get(&mut self, path: &str) -> Reply {
        self.send(&format!("GET {path} HTTP/1.1\r\nhost: localhost\r\n\r\n")).unwrap()
    }

    pub fn post(&mut self, path: &str, body: &str) -> Reply {
        self.send(&(head(path, &format!("content-length: {}", body.len())) + body)).unwrap()
    }

    /// Announces a body, and returns once the server is waiting for it.
    pub fn begin(mut self, path: &str, body: &str) -> Self {
        let headers = format!("content-length: {}\r\nexpect: 100-continue", body.len());
        assert_eq!(self.send(&head(path, &headers)).unwrap().status, 100);
        self
    }

    /// Waits for the server to close the connection.
    pub fn closes(&mut self) -> bool {
        use io::ErrorKind::{ConnectionReset, UnexpectedEof};
        self.reply().is_err_and(|error| matches!(error.kind(), UnexpectedEof | ConnectionReset))
    }

    /// The value of a series, whose name is given without the prefix.
    pub fn metric(&mut self, series: &str) -> Option<f64> {
        let (text, start) = (self.get("/metrics").body, format!("celadmit_{series} "));
        text.lines().find_map(|line| line.strip_prefix(&start)?.parse().ok())
    }
}
