package dev.tidemark.capture.log.mysql;

import com.github.shyiko.mysql.binlog.GtidSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The transactions that a server has executed, by names that are the same on its replicas. Its text is the server's. */
sealed interface Gtids {
    Pattern DOMAINS = Pattern.compile("(?:\\d++-\\d++-\\d++,?+)++");
    Pattern SETS = Pattern.compile("(?:[-0-9a-f]{36}(?::[-\\d]++)++,?+)++");

    /** Empty for no transaction, and for MySQL's tagged GTIDs, which are not followed. */
    static Optional<Gtids> parse(String text) {
        String line = text.replace("\n", "");
        if (DOMAINS.matcher(line).matches()) {
            Gtids domains = new Domains();
            List.of(line.split(",")).forEach(domains::add);
            return Optional.of(domains);
        }
        return SETS.matcher(line).matches() ? Optional.of(new Sets(new GtidSet(line))) : Optional.empty();
    }

    /** Returns whether it is new, as far as can be told. */
    boolean add(String gtid);

    boolean areAmong(Gtids others);

    /** How a replica that has these asks for the log. */
    String asRequest();

    /** MySQL has the numbers of each server's transactions. */
    record Sets(GtidSet numbers) implements Gtids {
        @Override
        public boolean add(String gtid) {
            return numbers.add(gtid);
        }

        @Override
        public boolean areAmong(Gtids others) {
            return others instanceof Sets sets && numbers.isContainedWithin(sets.numbers);
        }

        @Override
        public String asRequest() {
            return toString();
        }

        @Override
        public String toString() {
            return numbers.toString();
        }
    }

    /** MariaDB has each server's last transaction in each domain, the newest last: the domain, the server, and a number. */
    final class Domains implements Gtids {
        private final Map<String, String> last = new LinkedHashMap<>();

        static String name(int domain, long server, long number) {
            return Integer.toUnsignedString(domain) + "-" + server + "-" + Long.toUnsignedString(number);
        }

        @Override
        public boolean add(String gtid) {
            String writer = gtid.substring(0, gtid.lastIndexOf('-'));
            last.remove(writer);
            last.put(writer, gtid);
            return true;
        }

        /** The numbers cannot prove it, since two servers may each have given the same one. */
        @Override
        public boolean areAmong(Gtids others) {
            Map<String, String> theirs = others instanceof Domains domains ? domains.newest() : Map.of();
            return newest().entrySet().stream().allMatch(own -> {
                String other = theirs.get(own.getKey());
                return other != null && (other.equals(own.getValue()) || number(other) > number(own.getValue()));
            });
        }

        /** A replica that was made from a backup may not know of earlier servers, but must know of no other transaction. */
        boolean areExactly(Domains others) {
            return newest().equals(others.newest()) && new HashSet<>(last.values()).containsAll(others.last.values());
        }

        @Override
        public String asRequest() {
            return String.join(",", newest().values());
        }

        @Override
        public String toString() {
            return String.join(",", last.values());
        }

        private Map<String, String> newest() {
            Map<String, String> newest = new TreeMap<>();
            last.values().forEach(gtid -> newest.put(gtid.substring(0, gtid.indexOf('-')), gtid));
            return newest;
        }

        private static long number(String gtid) {
            return Long.parseUnsignedLong(gtid.substring(gtid.lastIndexOf('-') + 1));
        }
    }
}
