//! Kubernetes' enumerations: operations, validation actions and the reasons of a denial.

macro_rules! named {
    ($(#[$meta:meta])* $type:ident { $($(#[$doc:meta])* $variant:ident = $name:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type { $($(#[$doc])* $variant),* }

        impl $type {
            /// The name that Kubernetes uses.
            pub fn as_str(self) -> &'static str {
                match self { $($type::$variant => $name),* }
            }

            /// The one that Kubernetes calls by this name.
            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some($type::$variant),)* _ => None }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.as_str())
            }
        }
    };
}

named! {
    /// What a request does.
    Operation {
        /// Creates an object.
        Create = "CREATE",
        /// Changes an object.
        Update = "UPDATE",
        /// Deletes an object.
        Delete = "DELETE",
        /// Opens a connection, as `exec` does.
        Connect = "CONNECT",
    }
}

named! {
    /// What a violation leads to.
    #[non_exhaustive]
    Action {
        /// The request is refused.
        Deny = "Deny",
        /// The client is warned.
        Warn = "Warn",
        /// The audit log records it.
        Audit = "Audit",
    }
}

named! {
    /// The reason that a denial gives the client.
    #[non_exhaustive]
    Reason {
        /// Status 401.
        Unauthorized = "Unauthorized",
        /// Status 403.
        Forbidden = "Forbidden",
        /// Status 413.
        RequestEntityTooLarge = "RequestEntityTooLarge",
        /// Status 422, the default.
        Invalid = "Invalid",
        /// Status 500: Pod Security could not read a namespace.
        InternalError = "InternalError",
        /// Status 400: a Kyverno policy denies.
        BadRequest = "BadRequest",
    }
}

impl Reason {
    /// The HTTP status code.
    pub fn code(self) -> u16 {
        match self {
            Reason::BadRequest => 400,
            Reason::Unauthorized => 401,
            Reason::Forbidden => 403,
            Reason::RequestEntityTooLarge => 413,
            Reason::Invalid => 422,
            Reason::InternalError => 500,
        }
    }
}
