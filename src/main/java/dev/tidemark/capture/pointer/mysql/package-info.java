/** What pointers need from MySQL and MariaDB beyond reading. The guard needs the PROCESS privilege. */
@NullMarked
package dev.tidemark.capture.pointer.mysql;

import org.jspecify.annotations.NullMarked;
