//! Messages that mention settings, which each front end words in its own way.

use std::fmt::{self, Display};

/// An option of a reader or a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting(&'static str);

impl Setting {
    /// The setting of this name, in lower case with underscores.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// A mention of the setting with this value.
    pub fn to(self, value: impl Into<String>) -> Mention {
        Mention { setting: self, value: Value::Names(vec![value.into()]) }
    }
}

/// Declares a constant [`Setting`](crate::message::Setting) for each name.
#[doc(hidden)]
#[macro_export]
macro_rules! settings {
    ($($constant:ident = $name:literal),* $(,)?) => {
        $(
            #[doc = concat!("The setting `", $name, "`.")]
            pub const $constant: $crate::message::Setting = $crate::message::Setting::new($name);
        )*
    };
}

/// The settings of the readers and writers.
pub mod setting {
    settings! {
        COLUMNS = "columns", FORMAT = "format", IGNORE = "ignore", INITIAL = "initial", MAXIMIZE = "maximize",
        MINIMIZE = "minimize", NORMALIZE = "normalize", REWARDS = "rewards",
    }
}

/// A setting in a [`Message`]. It displays as a keyword argument, such as `` `ignore="age"` ``.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// Which setting.
    pub setting: Setting,
    /// What it is, or should be.
    pub value: Value,
}

/// The value of a [`Mention`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// No value in particular.
    Any,
    /// One or more names.
    Names(Vec<String>),
    /// Columns, each as `(role, name)`.
    Roles(Vec<(String, String)>),
}

impl Mention {
    /// That the `column` of this name plays `role`.
    pub(crate) fn role(role: &str, column: &str) -> Self {
        Self { setting: setting::COLUMNS, value: Value::Roles(vec![(role.into(), column.into())]) }
    }
}

impl Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.setting.name();
        match &self.value {
            Value::Any => write!(f, "`{name}`"),
            Value::Names(names) if names.len() == 1 => write!(f, "`{name}={:?}`", names[0]),
            Value::Names(names) => write!(f, "`{name}={names:?}`"),
            Value::Roles(roles) => {
                let roles: Vec<_> =
                    roles.iter().map(|(role, column)| format!("{role:?}: {column:?}")).collect();
                write!(f, "`{name}={{{}}}`", roles.join(", "))
            }
        }
    }
}

/// Text, and the settings that it mentions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Text(String),
    Mention(Mention),
}

/// A [`Message`](crate::message::Message) in which each `{}` stands for a text, a setting or another message.
#[doc(hidden)]
#[macro_export]
macro_rules! message {
    ($template:literal $(, $part:expr)* $(,)?) => {
        $crate::message::Message::filled($template, [$($crate::message::Message::from($part)),*])
    };
}

impl Message {
    #[doc(hidden)]
    pub fn filled<const N: usize>(template: &str, fillers: [Self; N]) -> Self {
        debug_assert_eq!(template.matches("{}").count(), N, "{template}");
        let (mut parts, mut fillers) = (Vec::new(), fillers.into_iter());
        for text in template.split("{}") {
            parts.push(Part::Text(text.into()));
            parts.extend(fillers.next().unwrap_or_default().0);
        }
        Self(parts)
    }

    /// The settings that it mentions, in order.
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.0.iter().filter_map(|part| if let Part::Mention(mention) = part { Some(mention) } else { None })
    }

    /// The text, with each setting as `word` puts it.
    pub fn worded(&self, word: impl Fn(&Mention) -> String) -> String {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Mention(mention) => word(mention),
        };
        self.0.iter().map(text).collect()
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(Mention::to_string))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Mention> for Message {
    fn from(mention: Mention) -> Self {
        Self(vec![Part::Mention(mention)])
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Mention { setting, value: Value::Any }.into()
    }
}
