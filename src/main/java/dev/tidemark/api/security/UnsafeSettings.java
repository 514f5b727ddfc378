package dev.tidemark.api.security;

/** Stops the service from starting. The message names settings, never their values. */
final class UnsafeSettings extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnsafeSettings(String cause, String remedy) {
        super(cause + " " + remedy, null, false, false);
    }
}
