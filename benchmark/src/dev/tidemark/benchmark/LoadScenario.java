package dev.tidemark.benchmark;

/** Each round starts new JVMs, so that a first load meets a first one, and a second load a second one. */
final class LoadScenario implements Scenario {
    private Lab lab;
    private Database source;
    private Service service;
    private Debezium debezium;

    @Override
    public String description() {
        return "the first and second initial load of a JVM without options, against COPY and Debezium's snapshot";
    }

    @Override
    public void run(Lab lab) throws Exception {
        this.lab = lab;
        source = lab.orders(lab.rows());
        Contender copy = source.copy("orders", lab.rows());
        Contender first = load("Tidemark, first load").after(round -> restart(lab.plainJar()));
        Contender second = load("Tidemark, second load");
        Contender zstd = load("Tidemark, third load, zstd, decoded by curl", "--compressed");
        Contender firstByMaven = load("`spring-boot:run`, first load").after(round -> restart(Launch.maven()));
        Contender secondByMaven = load("`spring-boot:run`, second load");
        Contender firstOfPeer = snapshot("Debezium, first snapshot")
                .after(round -> debezium = lab.closeLater(Debezium.forSnapshots(source, lab.rows())));
        Contender secondOfPeer = snapshot("Debezium, second snapshot");
        Results results = lab.race(
                "Initial load", copy, first, second, zstd, firstByMaven, secondByMaven, firstOfPeer, secondOfPeer);
        results.printSpeed(first, firstOfPeer);
        results.printSpeed(second, secondOfPeer);
        results.printSpeed(second, copy);
        results.printSpeed(firstByMaven, firstOfPeer);
        results.printSpeed(secondByMaven, secondOfPeer);
        results.printSpeed(secondByMaven, copy);
        System.out.println();
    }

    private void restart(Launch launch) throws Exception {
        if (service != null) {
            service.close();
        }
        service = lab.service(launch, source);
        service.entity("orders", "orders", Deltas.TRIGGER);
    }

    private Contender load(String name, String... curlOptions) {
        return Contender.of(
                        name,
                        lab.rows(),
                        round -> service.load(name, "orders", lab.rows(), curlOptions)
                                .work()
                                .run(round))
                .in(() -> service.process())
                .alreadyWarm();
    }

    private Contender snapshot(String name) {
        return Contender.timingItself(name, lab.rows(), round -> debezium.read())
                .everyThirdRound();
    }
}
