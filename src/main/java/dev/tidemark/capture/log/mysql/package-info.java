/** LOG on MySQL and MariaDB. The journal keeps the keys that the binary log shows, and a run looks their rows up. */
@NullMarked
package dev.tidemark.capture.log.mysql;

import org.jspecify.annotations.NullMarked;
