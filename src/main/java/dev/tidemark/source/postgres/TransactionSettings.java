package dev.tidemark.source.postgres;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.springframework.aop.support.AopUtils;

/**
 * Makes a connection fit for a pooler such as PgBouncer, where each transaction may get another server session. A
 * session's setting would be missing in the next one, and would reach whoever is lent this one. So each transaction
 * begins with its settings, and a statement in auto-commit mode gets a transaction of its own.
 */
final class TransactionSettings {
    private final BaseConnection connection;
    private final String settings;

    private TransactionSettings(BaseConnection connection, String settings) {
        this.connection = connection;
        this.settings = settings;
    }

    /** @param settings statements that last for a transaction and take no snapshot, such as SET LOCAL */
    static Connection on(BaseConnection connection, String settings) {
        // A named prepared statement belongs to a server session too.
        connection.setPrepareThreshold(0);
        return (Connection) new TransactionSettings(connection, settings).wrap(Connection.class, connection);
    }

    private Object wrap(Class<?> type, Object target) {
        return Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals("equals")) {
                        return proxy == arguments[0];
                    }
                    if (method.getName().startsWith("execute")
                            || method.getName().equals("setSavepoint")) {
                        return inTransaction(target, method, arguments);
                    }
                    Object result = AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
                    return result instanceof Statement ? wrap(method.getReturnType(), result) : result;
                });
    }

    private @Nullable Object inTransaction(Object target, Method method, Object[] arguments) throws Throwable {
        boolean alone = connection.getAutoCommit();
        try {
            connection.setAutoCommit(false);
            if (connection.getTransactionState() == TransactionState.IDLE) {
                PostgresSql.execute(connection, settings);
            }
            Object result = AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
            if (alone) {
                connection.commit();
            }
            return result;
        } finally {
            if (alone && !connection.isClosed()) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
        }
    }
}
