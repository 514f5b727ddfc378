package dev.tidemark.definition.entity;

import dev.tidemark.rows.Mask;
import dev.tidemark.source.Lineage;
import dev.tidemark.source.Lineage.ColumnId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Ties masks to a source's columns as they were last seen. A mask covers its column under every later name, and also
 * whatever column takes its name, since a migration often moves the values there.
 *
 * @param masks by name, including names that no column has at present
 * @param inherited for each name that a mask has followed its column to, the name that the admin masked
 * @param added the unmasked columns that no admin has seen in a definition
 */
record MaskBinding(Lineage lineage, Map<String, Mask> masks, Map<String, String> inherited, Set<String> added) {

    /** @param suspects the unmasked columns that may hold what a mask is meant to hide */
    record Followed(MaskBinding binding, Set<String> suspects) {}

    static MaskBinding of(Lineage lineage, Map<String, Mask> masks) {
        return new MaskBinding(lineage, masks, Map.of(), Set.of());
    }

    /** The masks of the columns that exist. */
    Map<String, Mask> presentMasks() {
        Map<String, Mask> present = new TreeMap<>(masks);
        present.keySet().retainAll(lineage.columns());
        return present;
    }

    Followed follow(Lineage now) {
        Map<String, Mask> nextMasks = new TreeMap<>(masks);
        Map<String, String> nextInherited = new TreeMap<>(inherited);
        Set<String> nextAdded = new TreeSet<>();
        Set<String> suspects = new TreeSet<>();
        for (String name : now.columns()) {
            String former = formerName(name, now).orElse(null);
            Mask mask = former == null ? null : masks.get(former);
            if (former != null && mask != null) {
                nextMasks.merge(name, mask, Mask::stricter);
                if (!masks.containsKey(name)) {
                    nextInherited.put(name, inherited.getOrDefault(former, former));
                }
            } else if (!masks.containsKey(name)) {
                boolean unseen = former == null
                        ? added.contains(name) || !lineage.columns().contains(name) || isInKnownTable(name, now)
                        : added.contains(former);
                if (unseen) {
                    nextAdded.add(name);
                }
                if (!isInnocent(name, former, now) || (unseen && hasLostColumn(now))) {
                    suspects.add(name);
                }
            }
        }
        now.generatedFrom().keySet().stream()
                .filter(name -> !nextMasks.containsKey(name)
                        && now.isGeneratedFromAny(name, nextMasks.keySet())
                        && !wasDerivedFromMasked(formerName(name, now).orElse(name)))
                .forEach(suspects::add);
        return new Followed(new MaskBinding(now, nextMasks, nextInherited, nextAdded), suspects);
    }

    /**
     * The binding for a new definition. A mask that was inherited stays while the one that it came from does, so that
     * an old definition that is applied again uncovers nothing.
     */
    MaskBinding redefined(Map<String, Mask> declared) {
        Map<String, Mask> all = new TreeMap<>(declared);
        Map<String, String> kept = new TreeMap<>();
        inherited.forEach((name, first) -> {
            Mask mask = declared.get(first);
            if (mask != null && !declared.containsKey(name)) {
                all.put(name, mask);
                kept.put(name, first);
            }
        });
        return new MaskBinding(lineage, all, kept, Set.of());
    }

    /** A query may give one column twice, and mask only one of the two. */
    private Optional<String> formerName(String name, Lineage now) {
        ColumnId id = now.ids().get(name);
        List<String> same = lineage.columns().stream()
                .filter(former -> id != null && id.equals(lineage.ids().get(former)))
                .toList();
        return same.contains(name)
                ? Optional.of(name)
                : same.stream()
                        .filter(masks::containsKey)
                        .findFirst()
                        .or(() -> same.stream().findFirst());
    }

    private boolean isInnocent(String name, @Nullable String former, Lineage now) {
        if (former != null) {
            return true;
        }
        if (isInKnownTable(name, now)) {
            // A mask on a computed column does not tell which of the table's columns it hides.
            return lineage.ids().keySet().containsAll(presentMasks().keySet());
        }
        return keepsItsNames(now) && (lineage.columns().contains(name) || now.appendOnly());
    }

    private boolean isInKnownTable(String name, Lineage now) {
        ColumnId id = now.ids().get(name);
        return id != null
                && lineage.ids().values().stream()
                        .anyMatch(known -> known.table().equals(id.table()));
    }

    /** Whether an admin has left this column unmasked as it is. A lineage of bare names knows only that it was there. */
    private boolean wasDerivedFromMasked(String name) {
        return lineage.ids().isEmpty()
                ? lineage.columns().contains(name)
                : lineage.isGeneratedFromAny(name, masks.keySet());
    }

    /**
     * Whether a masked column was dropped, even if a new one has its name. Its values may have been copied to another
     * new column before.
     */
    private boolean hasLostColumn(Lineage now) {
        return presentMasks().keySet().stream().anyMatch(name -> {
            ColumnId id = lineage.ids().get(name);
            boolean nameIsGone = !now.columns().contains(name);
            return id == null ? nameIsGone : !now.ids().containsValue(id) && (nameIsGone || isInKnownTable(name, now));
        });
    }

    /** Without identities, only unmasked columns that went and new ones at the end leave the other names beyond doubt. */
    private boolean keepsItsNames(Lineage now) {
        List<String> old =
                now.columns().stream().filter(lineage.columns()::contains).toList();
        return now.computesLike(lineage)
                && old.equals(now.columns().subList(0, old.size()))
                && old.equals(lineage.columns().stream().filter(old::contains).toList())
                && old.containsAll(presentMasks().keySet());
    }
}
