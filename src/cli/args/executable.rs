//! The executable that a job ships to its tasks.

use std::fs::File;
use std::path::PathBuf;

use elf::ElfStream;
use elf::endian::AnyEndian;

use crate::cli::context::Context;
use crate::error::show::path_name;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub(in crate::cli) struct ExecutableArgs {
    /// The partcomb to ship to the tasks [default: this one]
    #[arg(long, value_name = "PATH")]
    executable: Option<PathBuf>,
}

impl ExecutableArgs {
    pub fn path(&self) -> Result<PathBuf> {
        let path = self.executable.clone().map_or_else(std::env::current_exe, Ok);
        path.map_err(|error| Error::io("find this executable", error))
    }

    /// The absolute path of a file that is known to be a Linux executable.
    pub fn checked(&self, context: &Context) -> Result<PathBuf> {
        let path = self.path()?;
        let failed = |error| Error::io(format_args!("ship {}", path_name(&path)), error);
        if ElfStream::<AnyEndian, _>::open_stream(File::open(&path).map_err(failed)?).is_err() {
            return Err(Error::usage(format!(
                "{} is no Linux executable, so no node could run it; name one with --executable",
                path_name(&path)
            )));
        }
        self.warn_unless_static(context)?;
        std::path::absolute(&path).map_err(failed)
    }

    /// It says nothing of what cannot be read here, such as a file in HDFS.
    pub fn warn_unless_static(&self, context: &Context) -> Result<()> {
        let path = self.path()?;
        let file = File::open(&path).ok().and_then(|file| ElfStream::<AnyEndian, _>::open_stream(file).ok());
        if file.is_some_and(|file| file.segments().iter().any(|segment| segment.p_type == elf::abi::PT_INTERP)) {
            context.console.caution(&format!(
                "{} is not static, so it runs only on nodes with this machine's libraries; \
                 build one with scripts/build-static, and name it with --executable",
                path_name(&path)
            ));
        }
        Ok(())
    }
}
