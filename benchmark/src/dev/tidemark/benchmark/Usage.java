package dev.tidemark.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What Linux has counted for a process. */
final class Usage {
    private static final double TICKS_A_SECOND = 100;

    /** In /proc/PID/stat behind the name: user and system time, then those of the children that have ended. */
    private static final int OWN = 11;

    private static final int ENDED_CHILDREN = 13;

    private Usage() {}

    /** With all its children, living or ended. */
    static double cpuSeconds(ProcessHandle process) {
        return Stream.concat(Stream.of(process), process.descendants())
                .mapToDouble(one -> ticks(one, OWN, 4))
                .sum();
    }

    static double cpuSecondsOfEndedChildren() {
        return ticks(ProcessHandle.current(), ENDED_CHILDREN, 2);
    }

    /** The most resident memory that it has had since it started, or since {@link #forgetPeak}. */
    static long peakBytes(ProcessHandle process) {
        Matcher peak = Pattern.compile("VmHWM:\\s*(\\d+) kB").matcher(read(process, "status"));
        return peak.find() ? Long.parseLong(peak.group(1)) * 1024 : 0;
    }

    static void forgetPeak(ProcessHandle process) throws IOException {
        Files.writeString(Path.of("/proc", Long.toString(process.pid()), "clear_refs"), "5");
    }

    private static double ticks(ProcessHandle process, int first, int count) {
        String stat = read(process, "stat");
        return Arrays.stream(stat.substring(stat.lastIndexOf(')') + 1).strip().split(" "))
                        .skip(first)
                        .limit(count)
                        .mapToLong(Long::parseLong)
                        .sum()
                / TICKS_A_SECOND;
    }

    private static String read(ProcessHandle process, String file) {
        try {
            return Files.readString(Path.of("/proc", Long.toString(process.pid()), file));
        } catch (IOException ended) {
            return "";
        }
    }
}
