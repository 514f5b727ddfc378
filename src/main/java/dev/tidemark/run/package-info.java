/** The only coordinator: it schedules, starts, checkpoints, resumes, completes, confirms and expires runs. */
@NullMarked
package dev.tidemark.run;

import org.jspecify.annotations.NullMarked;
