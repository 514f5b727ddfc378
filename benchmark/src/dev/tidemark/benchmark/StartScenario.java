package dev.tidemark.benchmark;

import java.util.ArrayList;
import java.util.List;

final class StartScenario implements Scenario {
    @Override
    public String description() {
        return "from the command to readiness, with a state database that is already migrated";
    }

    @Override
    public void run(Lab lab) throws Exception {
        List<Contender> contenders = new ArrayList<>();
        if (lab.baseline() != null) {
            contenders.add(start(lab, "The baseline, `java -jar`", Launch.jar(lab.baseline(), List.of())));
        }
        contenders.add(start(lab, "`java -jar`", lab.plainJar()));
        contenders.add(start(lab, "As the image starts it", lab.asInImage()));
        lab.race("Start", contenders.toArray(Contender[]::new));
    }

    /** Round 0 migrates the state database. */
    private static Contender start(Lab lab, String name, Launch launch) throws Exception {
        List<String> settings = new ArrayList<>(lab.database().settings("spring.datasource"));
        settings.addAll(lab.database().settings("tidemark.connections.shop"));
        Contender.Work work = round -> {
            long start = System.nanoTime();
            try (Service service = new Service(launch, lab.folder("service"), settings)) {
                double seconds = (System.nanoTime() - start) / 1e9;
                ProcessHandle process = service.process();
                return new Contender.OwnTiming(seconds, Usage.cpuSeconds(process), Usage.peakBytes(process));
            }
        };
        return new Contender(name, 1, round -> {}, work, () -> null, round -> true);
    }
}
