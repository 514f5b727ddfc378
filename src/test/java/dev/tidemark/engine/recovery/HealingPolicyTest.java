package dev.tidemark.engine.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.definition.subscription.InitMode;
import dev.tidemark.definition.subscription.OnGap;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.input.Json;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealingPolicyTest {
    @ParameterizedTest
    @CsvSource({
        "WITH_DATA, , READER, false, ",
        "WITH_DATA, , TARGET, false, ",
        "FULL_EACH_RUN, , APPENDING_TARGET, false, ",
        "WITH_DATA, 7, READER, false, startPointer",
        "WITHOUT_DATA, , READER, false, WITHOUT_DATA",
        "FILTERED, , TARGET, false, FILTERED",
        "WITH_DATA, , READER, true, ADDITIVE",
        "WITH_DATA, , APPENDING_TARGET, false, APPEND"
    })
    void aLoadIsSafeOnlyForAReaderThatWantsEveryRowOnce(
            InitMode mode, Integer startPointer, Subscription.Consumer consumer, boolean additive, String cause) {
        Settings settings = Json.read("""
        {"initMode":"%s","startPointer":%s,"packageRows":1,"packageBytes":1,"spill":true}""".formatted(mode, startPointer), Settings.class);

        Optional<String> objection = HealingPolicy.againstLoad(settings, consumer, additive);

        if (cause == null) {
            assertThat(objection).isEmpty();
        } else {
            assertThat(objection.orElseThrow()).contains(cause);
        }
    }

    @Test
    void theFourthHealOfADayStops() {
        assertThat(HealingPolicy.againstHeal(OnGap.HEAL, 2)).isEmpty();
        assertThat(HealingPolicy.againstHeal(OnGap.HEAL, 3)).isPresent();
        assertThat(HealingPolicy.againstHeal(OnGap.STOP, 0)).isPresent();
    }
}
