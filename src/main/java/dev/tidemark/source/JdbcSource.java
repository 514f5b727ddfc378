package dev.tidemark.source;

import dev.tidemark.problem.Problem;
import java.sql.SQLException;
import javax.sql.DataSource;

/** A source behind a JDBC pool. */
public interface JdbcSource extends Source {

    DataSource dataSource();

    /** The failure as a problem, without the values that a server quotes in its messages. */
    Problem translate(SQLException failure);
}
