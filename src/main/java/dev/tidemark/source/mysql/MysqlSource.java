package dev.tidemark.source.mysql;

import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.jdbc.JdbcSource;
import java.util.concurrent.atomic.AtomicInteger;

/** A MySQL or MariaDB server, with what its triggers and pointers ask of it. */
public final class MysqlSource extends JdbcSource {
    private final AtomicInteger grantsHash = new AtomicInteger();

    MysqlSource(String name, ConnectionSettings settings, SourceLimits limits) {
        super(
                name,
                settings,
                limits,
                new MysqlDialect(
                        settings.url().startsWith("jdbc:mysql:") ? "mysql" : "mariadb",
                        new MysqlConnections(settings, limits),
                        new MysqlErrors(name)));
    }

    /**
     * A session keeps its privileges on the server and on its database as they were at its login, so a change of our
     * user's grants renews the pool.
     */
    @Override
    public <T> T callAsGranted(Work<T> work) {
        int hash =
                call(connection -> MysqlSql.strings(connection, "SHOW GRANTS")).hashCode();
        if (grantsHash.getAndSet(hash) != hash) {
            dataSource().renew();
        }
        return call(work);
    }

    @Override
    public MysqlSnapshot snapshot(Origin origin, Cancellation cancellation) {
        return (MysqlSnapshot) super.snapshot(origin, cancellation);
    }
}
