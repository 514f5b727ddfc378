/** Reading from MySQL and MariaDB. */
@NullMarked
package dev.tidemark.source.mysql;

import org.jspecify.annotations.NullMarked;
