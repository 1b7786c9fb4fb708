//! `sslmode` and `sslrootcert`, since the driver knows only whether TLS is wanted.
//!
//! They mean what they do in libpq, except that `verify-ca` also checks the host's name.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{
    WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

/// The URL as the driver takes it, and the TLS that it asks for.
pub(super) fn take_from(url: &str) -> Result<(String, MakeRustlsConnect), String> {
    let (start, query) = url
        .rsplit_once('?')
        .filter(|(_, query)| !query.contains('@'))
        .unwrap_or((url, ""));
    let value = |key| {
        form_urlencoded::parse(query.as_bytes())
            .filter(|pair| pair.0 == key)
            .last()
            .map(|pair| pair.1)
    };
    let (mode, roots) = (
        value("sslmode").unwrap_or("prefer".into()),
        value("sslrootcert"),
    );
    let is_verified =
        matches!(&*mode, "verify-ca" | "verify-full") || roots.is_some() && mode != "disable";
    let others = query.split('&').filter(|pair| {
        !pair.is_empty() && !pair.starts_with("sslmode=") && !pair.starts_with("sslrootcert=")
    });
    let others: String = others.map(|pair| format!("&{pair}")).collect();
    let url = format!(
        "{start}?sslmode={}{others}",
        if is_verified { "require" } else { &mode }
    );

    let provider = Arc::new(aws_lc_rs::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?;
    let builder = match is_verified {
        true => builder.with_root_certificates(load_roots(roots.as_deref())?),
        false => builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(AnyCertificate(algorithms))),
    };
    Ok((url, MakeRustlsConnect::new(builder.with_no_client_auth())))
}

fn load_roots(file: Option<&str>) -> Result<RootCertStore, String> {
    let certificates = match file.filter(|file| *file != "system") {
        Some(file) => CertificateDer::pem_file_iter(file)
            .and_then(Iterator::collect)
            .map_err(|error| format!("cannot read {file}: {error}"))?,
        None => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    Some(roots)
        .filter(|roots| !roots.is_empty())
        .ok_or_else(|| "there is no root certificate; name a file as `sslrootcert`".to_owned())
}

/// `prefer` and `require` encrypt, and do not ask who answers.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signed, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
