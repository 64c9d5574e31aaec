//! Verifies the API server's certificate as kubectl does, where rustls alone would refuse it: a certificate that is
//! itself among the trusted ones needs no issuer, and may be a CA's.

use std::error::Error;
use std::io;
use std::path::PathBuf;

use kube::Config;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};
use yasna::models::TaggedDerValue;
use yasna::{ASN1Result, BERReader, Tag};

/// The object identifiers 2.5.29.37, 1.3.6.1.5.5.7.3.1 and 2.5.29.37.0, in DER.
const EXTENDED_KEY_USAGE: &[u8] = &[0x55, 0x1D, 0x25];
const SERVER_AUTH: &[u8] = &[0x2B, 6, 1, 5, 5, 7, 3, 1];
const ANY_USAGE: &[u8] = &[0x55, 0x1D, 0x25, 0];

/// Whether one of the trusted certificates has the server's name, and so could be the server's own.
pub(super) fn may_pin(config: &Config, name: &ServerName<'_>) -> bool {
    let has_name = |der: &Vec<u8>| {
        ParsedCertificate::try_from(&der.as_slice().into()).is_ok_and(|root| verify_server_name(&root, name).is_ok())
    };
    !config.accept_invalid_certs && config.proxy_url.is_none() && config.root_cert.iter().flatten().any(has_name)
}

#[derive(Debug)]
pub(super) struct Verifier {
    trusted: Vec<CertificateDer<'static>>,
    /// In a Pod, the file that they came from. The kubelet replaces it when the CA changes.
    file: Option<PathBuf>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub(super) fn new(config: &Config, algorithms: WebPkiSupportedAlgorithms) -> Self {
        let trusted = config.root_cert.iter().flatten().cloned().map(CertificateDer::from).collect();
        Verifier { trusted, file: config.root_cert_file.clone(), algorithms }
    }

    fn reread(&self) -> Option<Vec<CertificateDer<'static>>> {
        CertificateDer::pem_file_iter(self.file.as_ref()?).ok()?.collect::<Result<_, _>>().ok()
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let trusted = self.reread().unwrap_or_else(|| self.trusted.clone());
        let is_pinned = trusted.iter().any(|root| root.as_ref() == certificate.as_ref());
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted);
        let parsed = ParsedCertificate::try_from(certificate)?;
        match verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, self.algorithms.all) {
            // The dates are checked before either of these is found, but a CA's purposes are not.
            Err(rustls::Error::InvalidCertificate(why))
                if is_pinned && (why == CertificateError::UnknownIssuer || is_of_ca(&why)) =>
            {
                if !may_serve(certificate).or(Err(CertificateError::BadEncoding))? {
                    return Err(CertificateError::InvalidPurpose.into());
                }
            }
            verified => verified?,
        }
        verify_server_name(&parsed, name).map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn is_of_ca(why: &CertificateError) -> bool {
    matches!(why, CertificateError::Other(other)
        if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)))
}

/// Whether the certificate's extended key usage, if it has one, allows a server.
fn may_serve(certificate: &[u8]) -> ASN1Result<bool> {
    fn members(reader: BERReader<'_, '_>) -> ASN1Result<Vec<TaggedDerValue>> {
        reader.collect_sequence_of(|member| member.read_tagged_der())
    }
    let parts = yasna::parse_der(certificate, |reader| reader.collect_sequence_of(|part| part.read_der()))?;
    let fields = yasna::parse_der(parts.first().map_or(&[], Vec::as_slice), members)?;
    let Some(extensions) = fields.iter().find(|field| field.tag() == Tag::context(3)) else { return Ok(true) };
    for extension in yasna::parse_der(extensions.value(), |reader| reader.collect_sequence_of(members))? {
        if let [id, .., value] = extension.as_slice()
            && id.value() == EXTENDED_KEY_USAGE
        {
            let usages = yasna::parse_der(value.value(), members)?;
            return Ok(usages.iter().any(|usage| [SERVER_AUTH, ANY_USAGE].contains(&usage.value())));
        }
    }
    Ok(true)
}

/// What is wrong and what to change, if the error is about the API server's certificate.
pub(super) fn advice(mut error: &(dyn Error + 'static)) -> Option<String> {
    use CertificateError as Why;
    // An `io::Error` does not give what it wraps as its source.
    while let Some(wrapper) = error.downcast_ref::<io::Error>() {
        error = wrapper.get_ref()?;
    }
    let rustls::Error::InvalidCertificate(why) = error.downcast_ref()? else { return None };
    let advice = match why {
        Why::UnknownIssuer | Why::BadSignature => {
            "is not signed by a trusted CA: set the kubeconfig's certificate-authority to the CA that signed it".into()
        }
        Why::NotValidForName | Why::NotValidForNameContext { .. } => format!(
            "is for another name ({why}): set the kubeconfig's server or tls-server-name to one of its subjectAltNames"
        ),
        Why::Expired | Why::ExpiredContext { .. } => "has expired: renew it, or correct this machine's clock".into(),
        Why::NotValidYet | Why::NotValidYetContext { .. } => "is not valid yet: correct this machine's clock".into(),
        Why::InvalidPurpose | Why::InvalidPurposeContext { .. } => {
            "is not for a server: issue it with the extended key usage serverAuth".into()
        }
        _ if is_of_ca(why) => {
            "is a CA's. That is accepted only if it is itself the kubeconfig's certificate-authority, \
                               and the kubeconfig's server or tls-server-name is one of its subjectAltNames"
                .into()
        }
        _ => format!("cannot be used ({why}): issue one of X.509 version 3, with a subjectAltName"),
    };
    Some(format!("the API server's certificate {advice}"))
}
