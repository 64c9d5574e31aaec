//! Asks a binary itself where it can run, since cargo's configuration and the linker have the last word on that.

use elf::endian::AnyEndian;
use elf::file::Class;
use elf::{ElfBytes, abi};

/// OCI's name for the architecture of a static ELF executable, or why `binary` cannot run alone.
pub(super) fn architecture(binary: &[u8]) -> Result<&'static str, String> {
    let not_linux = |_| "cargo built no Linux executable; name a Linux target with --target".to_owned();
    let file = ElfBytes::<AnyEndian>::minimal_parse(binary).map_err(not_linux)?;
    let needs_loader = file.segments().into_iter().flatten().any(|segment| segment.p_type == abi::PT_INTERP);
    let needs_library = file.dynamic().map_err(not_linux)?.into_iter().flatten().any(|it| it.d_tag == abi::DT_NEEDED);
    if needs_loader || needs_library {
        return Err(
            "the binary needs shared libraries; look for linker flags in RUSTFLAGS and cargo's configuration, \
                    or name a `-musl` target with --target"
                .into(),
        );
    }
    match (file.ehdr.class, file.ehdr.e_machine, file.ehdr.endianness) {
        (Class::ELF64, abi::EM_X86_64, _) => Ok("amd64"),
        (Class::ELF64, abi::EM_AARCH64, AnyEndian::Little) => Ok("arm64"),
        (Class::ELF64, abi::EM_PPC64, AnyEndian::Little) => Ok("ppc64le"),
        (Class::ELF64, abi::EM_RISCV, _) => Ok("riscv64"),
        (Class::ELF64, abi::EM_S390, _) => Ok("s390x"),
        _ => Err("the binary's architecture is none of amd64, arm64, ppc64le, riscv64 and s390x".into()),
    }
}
