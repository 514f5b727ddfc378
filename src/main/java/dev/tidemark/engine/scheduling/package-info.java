/** The work that no request asks for: schedules, takeover, retention and the upkeep of captures. */
@NullMarked
package dev.tidemark.engine.scheduling;

import org.jspecify.annotations.NullMarked;
