package dev.tidemark.source.odp;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A delta queue as SAP may keep it. Each thing that nobody has confirmed on a real system is a switch. */
final class StandInQueue {

    /** What a token gives when it is presented again. */
    enum Reread {
        SAME_ROWS,
        ALL_SINCE,
        ONLY_NEWER,
        NOTHING
    }

    enum EmptyDelta {
        SAME_TOKEN,
        NEW_TOKEN,
        NO_TOKEN
    }

    record Token(String value, int position, boolean initial) {}

    record Read(List<String> records, @Nullable String token) {}

    volatile Reread reread = Reread.ALL_SINCE;
    volatile EmptyDelta emptyDelta = EmptyDelta.NEW_TOKEN;
    volatile boolean forgetsConfirmedTokens;
    volatile boolean sendsBeforeImages;

    private final Map<String, String> rows = new LinkedHashMap<>();
    private final List<String> log = new ArrayList<>();
    private final List<Token> tokens = new ArrayList<>();
    private int tokensMade;

    synchronized void put(int id, String region, String amount) {
        String fields = "\"ID\":\"%05d\",\"REGION\":\"%s\",\"AMOUNT\":\"%s\"".formatted(id, region, amount);
        String before = rows.put("%05d".formatted(id), fields);
        if (before != null && sendsBeforeImages) {
            send(before, "U", -1);
        }
        send(fields, before == null ? "C" : "U", 1);
    }

    synchronized void delete(int id) {
        if (rows.remove("%05d".formatted(id)) != null) {
            send("\"ID\":\"%05d\",\"REGION\":\"\",\"AMOUNT\":\"0.00\"".formatted(id), "D", -1);
        }
    }

    synchronized void deleteWithABeforeImage(int id) {
        send(rows.remove("%05d".formatted(id)), "U", -1);
    }

    /** Only into the queue. */
    synchronized void send(String fields, String changeMode, int count) {
        log.add(record(fields, changeMode, count));
    }

    /** Only into full reads and initial loads. */
    synchronized void add(String fields) {
        rows.put("row " + rows.size(), fields);
    }

    synchronized List<String> rowsAsJson() {
        return rows.values().stream().map(fields -> "{" + fields + "}").toList();
    }

    synchronized Read full() {
        return new Read(
                rows.values().stream().map(fields -> record(fields, "", 0)).toList(), null);
    }

    synchronized Read initialLoad() {
        tokens.clear();
        return new Read(
                rows.values().stream().map(fields -> record(fields, "C", 1)).toList(), newToken(log.size(), true));
    }

    /** Null for a token that is not valid. */
    synchronized @Nullable Read after(String token) {
        int index = tokens.stream().map(Token::value).toList().indexOf(token);
        if (index < 0) {
            return null;
        }
        Token from = tokens.get(index);
        Token successor = index + 1 < tokens.size() ? tokens.get(index + 1) : null;
        if (forgetsConfirmedTokens) {
            tokens.subList(0, index).clear();
        }
        if (successor != null && reread == Reread.ONLY_NEWER) {
            return new Read(List.copyOf(log.subList(successor.position(), log.size())), newToken(log.size(), false));
        }
        if (successor != null && reread != Reread.ALL_SINCE) {
            int end = reread == Reread.SAME_ROWS ? successor.position() : from.position();
            return new Read(List.copyOf(log.subList(from.position(), end)), successor.value());
        }
        if (from.position() == log.size() && emptyDelta != EmptyDelta.NEW_TOKEN) {
            return new Read(List.of(), emptyDelta == EmptyDelta.SAME_TOKEN ? token : null);
        }
        return new Read(List.copyOf(log.subList(from.position(), log.size())), newToken(log.size(), false));
    }

    synchronized List<Token> tokens() {
        return List.copyOf(tokens);
    }

    synchronized boolean isSubscribed() {
        return !tokens.isEmpty();
    }

    synchronized void terminate() {
        tokens.clear();
    }

    private String newToken(int position, boolean initial) {
        String value = "D20250914154609_%09d".formatted(++tokensMade * 1000);
        tokens.add(new Token(value, position, initial));
        return value;
    }

    private static String record(String fields, String changeMode, int count) {
        return "{\"__metadata\":{\"type\":\"ZORDERS_SRV.Order\"},%s,\"ODQ_CHANGEMODE\":\"%s\",\"ODQ_ENTITYCNTR\":\"%d\"}"
                .formatted(fields, changeMode, count);
    }
}
