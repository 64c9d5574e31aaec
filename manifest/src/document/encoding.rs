//! Turns a file's bytes into UTF-8 without a byte order mark. PowerShell's `>` writes UTF-16, and kubectl reads it.

use std::borrow::Cow;

const UTF8_MARK: &[u8] = "\u{feff}".as_bytes();

/// Decodes bytes that are held whole. Those that are not UTF-16 pass unchecked.
pub(super) fn decoded(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (unit, rest): (fn([u8; 2]) -> u16, _) = match bytes {
        [0xff, 0xfe, rest @ ..] => (u16::from_le_bytes, rest),
        [0xfe, 0xff, rest @ ..] => (u16::from_be_bytes, rest),
        _ => return bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes).into(),
    };
    let units = rest.chunks(2).map(|pair| pair.try_into().map_or(0xfffd, unit));
    String::from_utf16_lossy(&Vec::from_iter(units)).into_bytes().into()
}

/// The same for a stream.
#[cfg(feature = "streams")]
pub(super) fn decoding<R: std::io::Read>(reader: R) -> impl std::io::Read + use<R> {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// The text of one document, and whether U+FFFD stands in it for bytes that were not UTF-8.
pub(super) fn text_of(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    // Files that were joined with `---` each bring their byte order mark.
    let bytes = bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes);
    str::from_utf8(bytes).map_or_else(|_| (String::from_utf8_lossy(bytes), true), |text| (text.into(), false))
}

#[cfg(all(test, feature = "streams"))]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn a_file_and_a_stream_are_decoded_alike() {
        let cases: [&[u8]; 8] = [
            b"",
            b"a: \xff",
            b"\xef\xbb\xbfa",
            b"\xff\xfea\0\x3d\xd8\0\xde",
            b"\xfe\xff\0a\xd8\x3d\xde\0",
            b"\xff\xfe\x3d\xd8a\0",
            b"\xff\xfea\0b",
            b"\xff\xfe\0\xdea\0",
        ];
        for bytes in cases {
            let mut streamed = Vec::new();
            decoding(bytes).read_to_end(&mut streamed).unwrap();
            assert_eq!(decoded(bytes), streamed, "{bytes:?}");
        }
    }
}
