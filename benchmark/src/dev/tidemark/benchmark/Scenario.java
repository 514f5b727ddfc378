package dev.tidemark.benchmark;

/** One question that the benchmark answers. */
interface Scenario {

    String description();

    /** Whatever it takes from the lab is stopped or dropped afterwards. */
    void run(Lab lab) throws Exception;
}
