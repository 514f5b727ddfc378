package dev.tidemark.benchmark;

/**
 * One way to do a scenario's work. Round 0 warms up and is reported apart; measured rounds count from 1.
 *
 * @param units the rows, or whatever else is counted, in one round
 * @param process the long-lived process whose CPU time and peak memory are reported; null for none
 * @param warmsUp false where round 0 would tell nothing: each round starts a new process, or another contender warms it
 */
record Contender(String name, long units, Step preparation, Work work, ProcessHandle process, boolean warmsUp) {

    interface Step {
        void run(int round) throws Exception;
    }

    interface Work {
        /** Null leaves the timing to the race. */
        OwnTiming run(int round) throws Exception;
    }

    /** From a contender that leaves its start-up out of the figures. */
    record OwnTiming(double seconds, double cpuSeconds, long peakBytes) {}

    static Contender of(String name, long units, Step work) {
        Work timed = round -> {
            work.run(round);
            return null;
        };
        return new Contender(name, units, round -> {}, timed, null, true);
    }

    static Contender timingItself(String name, long units, Work work) {
        return new Contender(name, units, round -> {}, work, null, false);
    }

    /** Runs {@code step} before each round, off the clock. */
    Contender after(Step step) {
        return new Contender(name, units, step, work, process, warmsUp);
    }

    Contender alreadyWarm() {
        return new Contender(name, units, preparation, work, process, false);
    }

    Contender in(ProcessHandle worker) {
        return new Contender(name, units, preparation, work, worker, warmsUp);
    }
}
