package dev.tidemark.torture;

import dev.tidemark.contract.Wire;
import dev.tidemark.support.ServiceProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** What goes wrong at 02:00. Each heals again, but for a service that has ended. */
enum Fault {
    KILL,
    FREEZE,
    CUT_SOURCE_IN_MID_ANSWER,
    CUT_STATE_IN_MID_ANSWER,
    CRASH_SOURCE,
    CRASH_STATE,
    END_ALL_SESSIONS,
    SIGTERM;

    /** Every kind in a random order, then again. A service is slow to start, so SIGTERM is in every third round. */
    static List<Fault> schedule(int count, Random random) {
        List<Fault> faults = new ArrayList<>();
        for (int rounds = 0; faults.size() < count; rounds++) {
            List<Fault> round = new ArrayList<>(List.of(values()));
            if (rounds % 3 != 0) {
                round.remove(SIGTERM);
            }
            Collections.shuffle(round, random);
            faults.addAll(round);
        }
        return faults.subList(0, count);
    }

    /** Tells whether a run was under way. */
    boolean strike(Cluster cluster, Random random) throws IOException {
        ServiceProcess victim = cluster.services.get(random.nextInt(2));
        boolean underWay = cluster.catchRunUnderWay();
        switch (this) {
            case KILL -> victim.kill();
            case SIGTERM -> victim.stop();
            case FREEZE -> {
                victim.freeze();
                pause(Cluster.TAKEOVER.plusMillis(1500 + random.nextInt(1000)));
                victim.thaw();
            }
            case CUT_SOURCE_IN_MID_ANSWER -> cutRepeatedly(cluster.toSource, 20_000, random);
            // So few bytes that the answer to a COMMIT is often the one that is lost.
            case CUT_STATE_IN_MID_ANSWER -> cutRepeatedly(cluster.toState, 500, random);
            case CRASH_SOURCE -> cluster.source.crashAndRecover();
            case CRASH_STATE -> cluster.state.crashAndRecover();
            case END_ALL_SESSIONS -> {
                cluster.source.terminateSessions();
                cluster.state.terminateSessions();
            }
        }
        return underWay;
    }

    static void cutRepeatedly(Wire wire, int mostBytes, Random random) {
        for (int cut = 0; cut < 10; cut++) {
            wire.stallAfter(random.nextInt(mostBytes));
            wire.cut();
            pause(Duration.ofMillis(100));
        }
        wire.stallAfter(Long.MAX_VALUE);
    }

    /** The length of a fault or a client's think time. No assertion depends on it. */
    static void pause(Duration duration) {
        LockSupport.parkNanos(duration.toNanos());
    }
}
