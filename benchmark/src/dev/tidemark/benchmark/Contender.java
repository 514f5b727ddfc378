package dev.tidemark.benchmark;

import java.util.function.IntPredicate;
import java.util.function.Supplier;

/**
 * One way to do a scenario's work. Round 0 warms up and is reported apart; measured rounds count from 1.
 *
 * @param units the rows, or whatever else is counted, in one round
 * @param process the process whose CPU time and peak memory are reported; it gives null for none
 * @param rounds those in which it takes part
 */
record Contender(
        String name, long units, Step preparation, Work work, Supplier<ProcessHandle> process, IntPredicate rounds) {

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
        return new Contender(name, units, round -> {}, timed, () -> null, round -> true);
    }

    static Contender timingItself(String name, long units, Work work) {
        return new Contender(name, units, round -> {}, work, () -> null, round -> round > 0);
    }

    /** Runs {@code step} before each round, off the clock. */
    Contender after(Step step) {
        return new Contender(name, units, step, work, process, rounds);
    }

    /** For where round 0 would tell nothing: each round starts a new process, or another contender warms it. */
    Contender alreadyWarm() {
        return new Contender(name, units, preparation, work, process, rounds.and(round -> round > 0));
    }

    /** For a peer so slow that one of its rounds evens out as much noise as three of the others'. */
    Contender everyThirdRound() {
        return new Contender(
                name, units, preparation, work, process, rounds.and(round -> round == 0 || round % 3 == 1));
    }

    Contender in(ProcessHandle worker) {
        return in(() -> worker);
    }

    Contender in(Supplier<ProcessHandle> worker) {
        return new Contender(name, units, preparation, work, worker, rounds);
    }
}
