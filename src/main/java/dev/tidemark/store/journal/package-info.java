/** What has been read from a database's own log, kept until every subscription has it. It knows no vendor. */
@NullMarked
package dev.tidemark.store.journal;

import org.jspecify.annotations.NullMarked;
