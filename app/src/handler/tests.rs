//! Handlers, called without a server.
