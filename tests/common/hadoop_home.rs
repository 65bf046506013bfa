//! A copy of the Hadoop home in tests/java, and of the vendor's wrapper in front of it.

use super::{Shell, repository};

impl Shell {
    /// Copies the home to `opt/home`, and the wrappers `hadoop` and `mapred` to `opt/bin`. `jars` is a classpath.
    pub fn install_hadoop(&self, jars: &str) -> &Self {
        let copy = r#"mkdir opt && cp -RL "$0/home" opt && cp -RP "$0/bin" opt"#;
        assert!(self.command(copy).arg(repository("tests/java")).status().unwrap().success());
        self.write("opt/home/libexec/hadoop-layout.sh", format!("HADOOP_JARS='{jars}'\n"))
    }
}
