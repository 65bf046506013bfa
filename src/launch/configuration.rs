//! Hadoop's XML configuration files: the cluster's site files, and those that a job names with `-conf`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use encoding_rs::Encoding;
use roxmltree::{Document, Node, ParsingOptions};

use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::job::globs::split_uri;
use crate::job::property::current_name;

/// The cluster's configuration files. A later one overrides an earlier one.
const SITE_FILES: [&str; 4] = ["core-site.xml", "hdfs-site.xml", "mapred-site.xml", "yarn-site.xml"];
/// Includes that nest deeper than this are taken for a loop.
const MOST_NESTED_INCLUDES: usize = 16;

/// The site files that Java finds on a classpath. Each name is looked up by itself, and the first folder with it wins.
pub(crate) fn site_files(classpath: &[PathBuf]) -> Vec<PathBuf> {
    let find = |name: &&str| classpath.iter().map(|folder| folder.join(name)).find(|file| file.is_file());
    SITE_FILES.iter().filter_map(find).collect()
}

/// Settings under their current names.
#[derive(Clone, Default)]
pub(crate) struct Configuration {
    pub values: BTreeMap<String, String>,
    /// The settings that a file has marked `final`. No later file can change them.
    pub finals: BTreeSet<String>,
}

impl Configuration {
    pub fn of_files(files: &[PathBuf]) -> Result<Self> {
        let mut configuration = Self::default();
        files.iter().try_for_each(|file| configuration.read(file))?;
        Ok(configuration)
    }

    /// Sets `NAME=VALUE`, as `-D` does.
    pub fn define(&mut self, definition: &str) -> Result<()> {
        let malformed = || Error::usage(format!("{} sets nothing; write NAME=VALUE", quote(definition.as_bytes())));
        let (name, value) = definition.split_once('=').ok_or_else(malformed)?;
        self.values.insert(current_name(name.trim()).to_owned(), value.to_owned());
        Ok(())
    }

    /// Reads a file, and those that it includes with `xi:include`.
    pub fn read(&mut self, file: &Path) -> Result<()> {
        self.read_nested(file, file.parent().unwrap_or(file), 0).map_err(|error| error.about(path_name(file)))
    }

    /// `folder` holds the outermost file. Java starts every relative include there, even one in an included file.
    fn read_nested(&mut self, file: &Path, folder: &Path, depth: usize) -> Result<()> {
        if depth > MOST_NESTED_INCLUDES {
            return Err(Error::data("its includes form a loop"));
        }
        let bytes = std::fs::read(file).map_err(|error| Error::io("read the settings", error))?;
        let text = decode_xml(&bytes)?;
        let options = ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = Document::parse_with_options(&text, options).map_err(|error| Error::data(error.to_string()))?;
        for node in document.descendants() {
            if node.has_tag_name("property") {
                self.set_property(node);
            } else if node.has_tag_name("include") {
                self.include(node, folder, depth + 1)?;
            }
        }
        Ok(())
    }

    fn set_property(&mut self, property: Node) {
        let field = |name| match property.children().find(|child| child.has_tag_name(name)) {
            // A comment splits an element's text into two nodes.
            Some(element) => element.children().filter(Node::is_text).filter_map(|node| node.text()).collect(),
            None => property.attribute(name).unwrap_or_default().to_owned(),
        };
        let name: String = field("name");
        let name = current_name(name.trim());
        if name.is_empty() || self.finals.contains(name) {
            return;
        }
        let value = field("value");
        if !value.is_empty() {
            self.values.insert(name.to_owned(), value);
        }
        if field("final") == "true" {
            self.finals.insert(name.to_owned());
        }
    }

    fn include(&mut self, element: Node, folder: &Path, depth: usize) -> Result<()> {
        let href = element.attribute("href").unwrap_or_default();
        let shown = quote(href.as_bytes());
        let (origin, path) = split_uri(href);
        if !origin.is_empty() && !origin.starts_with("file:") {
            return Err(Error::usage(format!("it includes {shown}, which is not a local file")));
        }
        let file = folder.join(path);
        if file.is_file() {
            self.read_nested(&file, folder, depth)
        } else if element.children().any(|child| child.has_tag_name("fallback")) {
            Ok(())
        } else {
            Err(Error::data(format!("it includes {shown}, which does not exist")))
        }
    }
}

/// Decodes a file by its byte-order mark, or else by the encoding that it declares.
fn decode_xml(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let declaration = bytes.strip_prefix(b"<?xml").and_then(|rest| rest.split_str("?>").next()).unwrap_or_default();
    let label =
        declaration.split_once_str("encoding").and_then(|(_, rest)| rest.split(|byte| b"\"'".contains(byte)).nth(1));
    let label = label.unwrap_or(b"UTF-8");
    // encoding_rs follows the web's standard, in which this label means Windows-1252.
    if label.eq_ignore_ascii_case(b"ISO-8859-1") {
        return Ok(encoding_rs::mem::decode_latin1(bytes));
    }
    let unknown = || Error::data(format!("its encoding, {}, is unknown; save it as UTF-8", quote(label)));
    match Encoding::for_label(label).ok_or_else(unknown)?.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => Err(Error::data(format!("it is not valid {}; save it as UTF-8", encoding.name()))),
    }
}
