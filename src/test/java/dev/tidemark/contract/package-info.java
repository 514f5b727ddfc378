/** What every delta method must do on every vendor, as one suite to subclass. */
@NullMarked
package dev.tidemark.contract;

import org.jspecify.annotations.NullMarked;
