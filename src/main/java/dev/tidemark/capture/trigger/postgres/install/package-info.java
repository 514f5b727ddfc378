/** Installs and removes triggers without keeping an application waiting, or has a DBA do it. */
@NullMarked
package dev.tidemark.capture.trigger.postgres.install;

import org.jspecify.annotations.NullMarked;
