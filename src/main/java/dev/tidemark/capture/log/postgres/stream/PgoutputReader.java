package dev.tidemark.capture.log.postgres.stream;

import dev.tidemark.capture.log.LogReader;
import dev.tidemark.capture.log.postgres.server.PublicationDdl;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.MaskKey;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Source;
import dev.tidemark.source.postgres.PostgresSource;
import dev.tidemark.source.postgres.ReplicationStream;
import dev.tidemark.store.journal.JournalWriter;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import org.springframework.stereotype.Component;

/** Follows a PostgreSQL database's log through its slot. */
@Component
class PgoutputReader implements LogReader {
    private final MaskKey maskKey;
    private final TriggerSettings settings;

    PgoutputReader(MaskKey maskKey, TriggerSettings settings) {
        this.maskKey = maskKey;
        this.settings = settings;
    }

    @Override
    public boolean serves(Source source) {
        return source instanceof PostgresSource;
    }

    @Override
    public void follow(Source source, JournalWriter journal, Cancellation cancellation) {
        PostgresSource postgres = (PostgresSource) source;
        try (Connection aside = postgres.connectAside();
                ReplicationStream stream = postgres.connectForReplication()) {
            Runnable withdraw = cancellation.onCancel(stream::close);
            try {
                PgoutputDecoder decoder = new PgoutputDecoder(
                        stream, journal, maskKey, postgres.limits().maxRowSize().toBytes());
                new SlotSession(
                                source,
                                aside,
                                stream,
                                journal,
                                decoder,
                                new PublicationDdl(journal.name(), settings.lockTimeout()))
                        .run();
            } finally {
                withdraw.run();
            }
        } catch (IOException e) {
            throw postgres.translate(new SQLException("The connection broke", "08006", e));
        } catch (SQLException e) {
            throw translate(postgres, e);
        }
    }

    private static Problem translate(PostgresSource source, SQLException failure) {
        return switch (String.valueOf(failure.getSQLState())) {
            case "42501" ->
                ProblemCode.MISSING_PRIVILEGE.because("The role of '" + source.name()
                        + "' may not read the log. Have its DBA run ALTER ROLE ... REPLICATION.");
            case "53300" ->
                ProblemCode.SOURCE_UNAVAILABLE.because(
                        "The server of '" + source.name()
                                + "' has no connection left for the log's reader. Have its DBA raise max_wal_senders or max_connections.");
            case "55006" ->
                ProblemCode.SOURCE_UNAVAILABLE.because(
                        "Another session uses the replication slot of '" + source.name() + "'. Try again shortly.");
            default -> source.translate(failure);
        };
    }
}
