//! The `new` command: writes a policy, its binding and a suite, to be edited into one's own.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::failure::Failure;

/// Each file's folder and text. Suites stay apart, since all that a policy folder holds goes to the cluster.
const TEMPLATES: [(&str, &str); 2] = [("policies", include_str!("policy.yaml")), ("tests", include_str!("suite.yaml"))];

/// Kubernetes allows 253, but a file's name has 255 bytes and needs an extension.
const LONGEST_NAME: usize = 250;

#[derive(clap::Args)]
#[command(after_help = "Writes policies/NAME.yaml and tests/NAME.yaml in the working folder, unless either exists.")]
pub(crate) struct Arguments {
    /// The policy's name, such as replica-limit
    #[arg(value_parser = object_name)]
    name: String,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let name = &arguments.name;
    let mut written = Vec::new();
    for (folder, template) in TEMPLATES {
        let path = format!("{folder}/{name}.yaml");
        let created = fs::create_dir_all(folder).and_then(|()| File::create_new(&path));
        written.extend(created.is_ok().then(|| path.clone()));
        let text = template.replace("NAME", name);
        if let Err(cause) = created.and_then(|mut file| file.write_all(text.as_bytes())) {
            // Half a pair would make the next attempt fail too. The first failure is the one worth reporting.
            for path in &written {
                let _ = fs::remove_file(path);
            }
            return Err(Failure::file("create", Path::new(&path))(cause));
        }
    }
    crate::print(&format!(
        "Wrote {}. Run the suite with:\n\n    celadmit test --policies policies tests\n",
        written.join(" and "),
    ))
}

/// A DNS subdomain, as the API server requires. That also keeps the files inside their folders.
fn object_name(name: &str) -> Result<String, String> {
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    if name.len() <= LONGEST_NAME && name.split('.').all(is_label) {
        return Ok(name.to_owned());
    }
    Err(format!(
        "a name has at most {LONGEST_NAME} lower-case letters, digits, `-` and `.`, \
         and each part between dots starts and ends with a letter or digit"
    ))
}
