package dev.tidemark.startup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The service ignores these failures, which would show only as a slow start. */
class StartupTest {

    @Test
    void theJvmTakesTheCompilerDirectives() throws Exception {
        assertThat(JvmTuning.addCompilerDirectives()).contains("2 compiler directives added");
    }

    @Test
    @Tag("slow")
    void hibernateStartsWithoutADatabase() {
        assertThatNoException().isThrownBy(HibernateRehearsal::rehearse);
    }
}
