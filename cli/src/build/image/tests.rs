use std::collections::BTreeMap;
use std::io::Read;

use elf::abi;

use super::*;

/// The header of a 64-bit little-endian executable, and one segment.
fn executable(machine: u16, segment: u32) -> Vec<u8> {
    let mut bytes = vec![0; 64 + 56];
    bytes[..7].copy_from_slice(b"\x7fELF\x02\x01\x01");
    bytes[18..20].copy_from_slice(&machine.to_le_bytes());
    (bytes[32], bytes[54], bytes[56]) = (64, 56, 1);
    bytes[64..68].copy_from_slice(&segment.to_le_bytes());
    bytes
}

fn files(archive: &[u8]) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in tar::Archive::new(archive).entries().unwrap() {
        let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        assert_eq!((entry.header().mtime().unwrap(), entry.header().uid().unwrap()), (0, 0));
        files.insert(entry.path().unwrap().display().to_string(), bytes);
    }
    files
}

#[test]
fn the_index_leads_to_the_binary_and_its_own_architecture() {
    let (binary, mut archive) = (executable(abi::EM_AARCH64, abi::PT_LOAD), Vec::new());
    Image::of(&binary).ok().unwrap().write(&mut archive, &"example.com/admit:1".parse().unwrap()).unwrap();
    let all = files(&archive);
    let parsed = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap();
    let blob = |descriptor: &Value| {
        let bytes = &all[&format!("blobs/{}", descriptor["digest"].as_str().unwrap().replace(':', "/"))];
        assert_eq!(descriptor["digest"], format!("sha256:{:x}", Sha256::digest(bytes)));
        assert_eq!(descriptor["size"], bytes.len());
        bytes
    };
    let manifest = parsed(blob(&parsed(&all["index.json"])["manifests"][0]));
    assert_eq!(parsed(blob(&manifest["config"]))["architecture"], "arm64");
    assert_eq!(files(blob(&manifest["layers"][0]))["admit"], binary);
}

#[test]
fn a_binary_that_cannot_run_alone_is_refused() {
    for (binary, cause) in [
        (executable(abi::EM_X86_64, abi::PT_INTERP), "shared libraries"),
        (executable(abi::EM_MIPS, abi::PT_LOAD), "architecture"),
        (b"MZ".to_vec(), "no Linux executable"),
    ] {
        let failure = Image::of(&binary).err().unwrap().to_string();
        assert!(failure.contains(cause), "{failure}");
    }
}

#[test]
fn a_name_is_completed_as_docker_completes_it() {
    for (given, full) in [
        ("admit", "docker.io/library/admit:latest"),
        ("team/admit:v1.2-rc_3", "docker.io/team/admit:v1.2-rc_3"),
        ("localhost/admit", "localhost/admit:latest"),
        ("localhost:5000/a--b/c__d.e", "localhost:5000/a--b/c__d.e:latest"),
        ("example.com/admit:A1", "example.com/admit:A1"),
    ] {
        assert_eq!(given.parse::<Reference>().unwrap().to_string(), full);
    }
    for given in ["", "Admit", "a:", "a:-1", "a b", "a//b", "a/", "a..b", "a:b/c", "https://a.b/c", "a@sha256:0", "é"]
    {
        assert!(given.parse::<Reference>().is_err(), "{given}");
    }
}
