//! What `celadmit eval` evaluates an expression on: the request that `check` would make, and the cluster's state.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use celadmit::{MemoryCluster, PolicySet};
use celadmit_manifest::admit::{Admitted, Context, Problem};
use celadmit_manifest::document::{self, Document, MAX_FILE_BYTES};
use serde_json::Value;

use crate::cluster::state_files;
use crate::failure::Failure;
use crate::offline::submission::{Submission, user_info};
use crate::offline::{ClusterState, admit, is_crd};
use crate::report::secrets::{self, Censor};

/// The options that say what the request is.
#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The manifest that becomes `object`, with its defaults filled in; `-` is standard input
    #[arg(long, value_name = "FILE")]
    object: Option<PathBuf>,
    /// The manifest that becomes `oldObject`; the request is then an update, or without --object a delete
    #[arg(long, value_name = "FILE")]
    old: Option<PathBuf>,
    /// The object that becomes `params`
    #[arg(long, value_name = "FILE")]
    params: Option<PathBuf>,
    /// A file or folder of CRDs, namespaces, RBAC and other cluster state (repeatable)
    #[arg(long, value_name = "PATH")]
    cluster: Vec<PathBuf>,
    /// The namespace of an object that names none [default: default]
    #[arg(long, short, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    namespace: Option<String>,
    /// The user who makes the request [default: admin, of system:masters]
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// A group of that user (repeatable)
    #[arg(long = "as-group", value_name = "GROUP")]
    groups: Vec<String>,
}

/// The files of the options, as they are written.
pub struct Inputs<'a> {
    arguments: &'a Arguments,
    object: Option<Document>,
    old: Option<Document>,
    /// That of `--params`.
    pub params: Option<Document>,
    cluster: Vec<Document>,
}

/// What the expression is evaluated on.
pub struct Prepared {
    /// The AdmissionReview, if there is an object.
    pub review: Option<Vec<u8>>,
    /// The state of `--cluster`.
    pub cluster: MemoryCluster,
    censor: Censor,
    /// Where the expression can read a Secret's data: the texts of the inputs outside that data.
    public: Option<HashSet<String>>,
}

impl Arguments {
    /// Reads the files, or says why one cannot be used.
    pub fn read(&self) -> Result<Inputs<'_>, String> {
        let files = [&self.object, &self.old, &self.params];
        if files.into_iter().flatten().chain(&self.cluster).filter(|path| path.as_os_str() == "-").count() > 1 {
            return Err("only one file can be standard input".into());
        }
        let [object, old, params] = files.map(|path| path.as_deref().map(one_object).transpose());
        let mut cluster = Vec::new();
        let keep = |document: &Document, _| {
            cluster.push(document.clone());
            Ok(())
        };
        state_files::read(&self.cluster, keep).map_err(|Failure(message)| message)?;
        Ok(Inputs { arguments: self, object: object?, old: old?, params: params?, cluster })
    }
}

fn one_object(path: &Path) -> Result<Document, String> {
    let (name, contents) = if path.as_os_str() == "-" {
        let mut bytes = Vec::new();
        let read = io::stdin().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|cause| format!("cannot read standard input: {cause}"))?;
        ("<stdin>".into(), document::read_bytes("<stdin>", &bytes))
    } else {
        (path.display().to_string(), document::read_file(path))
    };
    contents.errors.first().map_or(Ok(()), |error| Err(error.to_string()))?;
    let [only] = <[Document; 1]>::try_from(contents.documents)
        .map_err(|all| format!("{name} must hold one object, but holds {}", all.len()))?;
    Ok(only)
}

impl Inputs<'_> {
    /// The object that the request is about.
    pub fn subject(&self) -> Option<&Document> {
        self.object.as_ref().or(self.old.as_ref())
    }

    /// The request's operation.
    pub fn operation(&self) -> &'static str {
        match (&self.object, &self.old) {
            (_, None) => "CREATE",
            (Some(_), Some(_)) => "UPDATE",
            (None, Some(_)) => "DELETE",
        }
    }

    /// The CRDs of `--cluster`.
    pub fn definitions(&self) -> Vec<&Document> {
        self.cluster.iter().filter(|document| is_crd(document)).collect()
    }

    /// Makes the request for the set that holds the expression, or says why the API server would refuse it.
    pub fn prepare(&self, set: &PolicySet) -> Result<Prepared, String> {
        let given = [&self.object, &self.old, &self.params].into_iter().flatten().map(|document| &document.value);
        let censor = Censor::of(given);
        let mut state = ClusterState::new(set);
        for document in &self.cluster {
            let at = |cause: &str| place(document, "", &Censor::of([&document.value]).mask(cause));
            state.add(document).map_err(|cause| at(&cause.to_string()))?;
        }
        let review = self.review(&state, &censor)?;
        let is_exposed = set.names().any(|name| censor.for_policy(set, name).is_exposed());
        let public = is_exposed.then(|| {
            let request = review.iter().flat_map(|review| serde_json::from_slice::<Value>(review));
            let params = set.program().embedded_json().flat_map(|json| serde_json::from_str(&json));
            request.chain(params).flat_map(|value| secrets::public_texts(&value)).collect()
        });
        Ok(Prepared { review, cluster: state.cluster, censor, public })
    }

    fn review(&self, state: &ClusterState, censor: &Censor) -> Result<Option<Vec<u8>>, String> {
        let Some(subject) = self.subject() else { return Ok(None) };
        for document in [&self.object, &self.old].into_iter().flatten() {
            state.unserved(document).map_or(Ok(()), |why| Err(place(document, "", &why)))?;
        }
        let user = user_info(self.arguments.user.as_deref(), &self.arguments.groups);
        let (admitter, namespace) = (state.admitter(&user), self.arguments.namespace.as_deref());
        let existing = |old| reported(old, state.existing(&admitter, old, namespace, subject.api_version()), censor);
        let old = self.old.as_ref().map(existing).transpose()?;
        let context = Context { namespace, old: old.as_ref().map(|old| &old.object) };
        let new = self.object.as_ref().map(|new| reported(new, admit(&admitter, new, &context), censor)).transpose()?;
        if let Some(Admitted { known_kind: false, kind, .. }) = new.as_ref().or(old.as_ref()) {
            crate::tell(format_args!(
                "note: {kind} has no known schema, and so no defaults; give its CRD with --cluster"
            ));
        }
        Ok(match (&new, &old) {
            (Some(new), Some(old)) if new.kind != old.kind => {
                return Err(format!("--object is a {}, but --old is a {}", new.kind, old.kind));
            }
            (Some(new), _) => Some(Submission::write(new, context.old, &user).review()),
            (None, old) => old.as_ref().map(|old| Submission::delete(old, &user).review()),
        })
    }
}

/// Words the problems of an object, and warns of its unknown fields.
fn reported(document: &Document, result: Result<Admitted, Vec<Problem>>, censor: &Censor) -> Result<Admitted, String> {
    let worded = |problem: &Problem| place(document, &problem.field, &censor.mask(&problem.to_string()));
    let admitted = result.map_err(|problems| Vec::from_iter(problems.iter().map(worded)).join("; "))?;
    for field in &admitted.unknown_fields {
        crate::tell(format_args!(
            "warning: {}",
            place(document, field, &format!("unknown field {field:?} is dropped"))
        ));
    }
    Ok(admitted)
}

fn place(document: &Document, field: &str, message: &str) -> String {
    format!("{}:{}: {message}", document.file.name, document.file.line(document.origin.key_range(field).start))
}

impl Prepared {
    /// A text in the expression's value, as it may be printed. One that was computed may hold a Secret's data in any
    /// form, if the expression can read that.
    pub fn text(&self, text: &str) -> String {
        match &self.public {
            Some(public) if !public.contains(text) => secrets::MASK.into(),
            _ => text.into(),
        }
    }

    /// An evaluation error, as it may be printed.
    pub fn error(&self, text: &str, expression: &str) -> String {
        match (&self.public, text.split_once(": ")) {
            (Some(_), Some((cause, quoted))) if cause != "no such overload" && !expression.contains(quoted) => {
                format!("{}: {}", self.censor.mask(cause), secrets::MASK)
            }
            _ => self.censor.mask(text),
        }
    }
}
