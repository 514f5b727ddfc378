package dev.tidemark.sink.iceberg;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import dev.tidemark.engine.scheduling.RecurringWork;
import dev.tidemark.sink.KeyedExecutor;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.TargetSettings;
import dev.tidemark.sink.TargetStore;
import dev.tidemark.sink.iceberg.lake.Lake;
import java.util.stream.Stream;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Renews this installation's {@link TableSigns}. It has its own threads, so that no long load looks like a silence. */
@Component
class LakeHeartbeat implements DisposableBean {
    private static final int LAKES_AT_ONCE = 8;

    private final Lakes lakes;
    private final TargetStore targets;
    private final KeyedExecutor<String> beats = new KeyedExecutor<>("iceberg-heartbeat", LAKES_AT_ONCE, this::beat);

    LakeHeartbeat(Lakes lakes, TargetStore targets) {
        this.lakes = lakes;
        this.targets = targets;
    }

    @Bean
    RecurringTask<Void> icebergHeartbeatTask(TargetSettings settings) {
        return RecurringWork.task(
                "iceberg-heartbeat",
                settings.takeoverAfter().dividedBy(8),
                () -> definitions()
                        .map(each -> each.required("connection"))
                        .distinct()
                        .filter(lakes::has)
                        .forEach(beats::request));
    }

    @Override
    public void destroy() {
        beats.close();
    }

    private boolean beat(String connection) {
        Lake lake = lakes.get(connection);
        return lake.call(() -> {
            definitions()
                    .filter(each -> connection.equals(each.connection()))
                    .forEach(each -> lakes.signs(lake, IcebergTarget.parseName(each.required("table")))
                            .renew());
            return true;
        });
    }

    private Stream<TargetDefinition> definitions() {
        return targets.all().stream()
                .map(TargetStore.Stored::definition)
                .filter(each -> each.kind() == TargetDefinition.Kind.ICEBERG);
    }
}
