//! A running server, and what it has written.

use std::io::{BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::Value;

/// After this long, a test that is still waiting fails.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

pub struct Server {
    pub address: SocketAddr,
    child: Child,
    log: Arc<Mutex<String>>,
    decisions: Arc<Mutex<String>>,
    readers: Vec<JoinHandle<()>>,
}

impl Server {
    pub fn start(binary: &str, flags: &[&str]) -> Self {
        let mut child = Command::new(binary)
            .args(["serve", "--standalone", "--listen", "127.0.0.1:0"])
            .args(flags)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (log, decisions) = (Arc::default(), Arc::default());
        let readers =
            vec![collect(child.stderr.take().unwrap(), &log), collect(child.stdout.take().unwrap(), &decisions)];
        let mut server = Server { address: ([127, 0, 0, 1], 0).into(), child, log, decisions, readers };
        server.address = server.event("listening")["address"].as_str().unwrap().parse().unwrap();
        server
    }

    /// Waits for the first event with this message.
    pub fn event(&self, message: &str) -> Value {
        wait_for(message, || {
            let log = self.log.lock().unwrap();
            log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()).find(|of| of["message"] == message)
        })
    }

    pub fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for a clean exit, and gives the log and the decision log.
    pub fn finish(mut self) -> (String, String) {
        assert!(wait_for("the exit", || self.child.try_wait().unwrap()).success());
        self.readers.drain(..).for_each(|reader| reader.join().unwrap());
        (self.log.lock().unwrap().clone(), self.decisions.lock().unwrap().clone())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if thread::panicking() {
            eprintln!("{}", self.log.lock().unwrap());
        }
    }
}

fn collect(pipe: impl Read + Send + 'static, text: &Arc<Mutex<String>>) -> JoinHandle<()> {
    let text = text.clone();
    thread::spawn(move || {
        for line in BufReader::new(pipe).lines() {
            text.lock().unwrap().push_str(&(line.unwrap() + "\n"));
        }
    })
}
