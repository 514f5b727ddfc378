package dev.tidemark.replication.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.source.ListedTable;
import dev.tidemark.source.Relation;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CensusTest {
    private static final ListedTable PAY = table("pay", "id", "amount", "grade");
    private static final ListedTable SHOPS = table("shops", "id", "city");
    private static final ListedTable TWIN = table("twin", "id", "amount", "grade");
    private static final Census BEFORE = Census.NONE.next(List.of(PAY, SHOPS, TWIN), name -> true);

    @Test
    void withoutIdentitiesColumnsTellWhereATableWent() {
        assertThat(suspects(PAY, SHOPS, TWIN)).isEmpty();
        assertThat(suspects(SHOPS, table("other", "id", "note"))).isEmpty();
        assertThat(suspects(SHOPS, table("wages", "id", "amount", "level"))).containsExactly("wages");
        assertThat(suspects(table("pay", "id", "city"), table("shops", "id", "amount", "grade"), TWIN))
                .containsExactly("shops");
        assertThat(suspects(SHOPS, TWIN)).containsExactly("twin");
    }

    @Test
    void aDetourOverANameWithoutRulesIsRemembered() {
        Census census = Census.NONE
                .next(List.of(identified("pay")), name -> true)
                .next(List.of(identified("attic")), name -> false);
        ListedTable back = identified("shops");
        assertThat(census.formerNames(List.of(back), "pay"::equals).apply(back)).containsExactly("pay");
    }

    private static List<String> suspects(ListedTable... now) {
        Function<ListedTable, List<String>> former = BEFORE.formerNames(List.of(now), "pay"::equals);
        return Stream.of(now)
                .filter(table -> !former.apply(table).isEmpty())
                .map(ListedTable::name)
                .toList();
    }

    private static ListedTable table(String name, String... columns) {
        return new ListedTable(name, Relation.Kind.TABLE, List.of(columns), "", false, List.of());
    }

    private static ListedTable identified(String name) {
        return new ListedTable(name, Relation.Kind.TABLE, List.of("id"), "", false, List.of("7"));
    }
}
