package dev.tidemark.store.spill;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FreshFramesTest {
    private static final SpillPackage FIRST = pack(1, 1);

    private final FreshFrames.Fresh frame = tenMegabytes();
    private final FreshFrames frames = new FreshFrames();

    @Test
    void aFrameIsGivenOnceAndOnlyForTheAttemptThatMadeIt() {
        frames.follow(1);
        frames.offer(FIRST, 0, frame);

        assertThat(frames.take(pack(1, 2), 0)).isNull();
        assertThat(frames.take(FIRST, 0)).isSameAs(frame);
        assertThat(frames.take(FIRST, 0)).isNull();
    }

    @Test
    void nothingIsKeptForARunThatNobodyFollows() {
        frames.follow(2);
        frames.offer(FIRST, 0, frame);

        assertThat(frames.take(FIRST, 0)).isNull();
    }

    @Test
    void theRoomIsBoundedAndComesBackWithTheLastFollower() {
        SpillPackage other = pack(2, 1);
        frames.follow(1);
        frames.follow(1);
        frames.follow(2);
        frames.offer(FIRST, 0, frame);
        frames.offer(FIRST, 1, tenMegabytes());

        frames.unfollow(1);
        frames.offer(other, 0, tenMegabytes());
        frames.unfollow(1);
        frames.offer(other, 1, frame);

        assertThat(frames.take(other, 0)).isNull();
        assertThat(frames.take(other, 1)).isSameAs(frame);
    }

    @Test
    void aFrameOfSeveralRunsCountsOnceAndKeepsItsLinesForTheLastOfThem() {
        for (long run = 1; run <= 4; run++) {
            frames.follow(run);
            frames.offer(pack(run, 1), 0, frame);
        }
        frame.frame().release();
        LongStream.rangeClosed(1, 3).forEach(frames::unfollow);

        assertThat(frames.take(pack(4, 1), 0)).isSameAs(frame);
        assertThat(frame.frame().hasLines()).isTrue();
        frame.frame().release();
        assertThat(frame.frame().hasLines()).isFalse();
    }

    private static FreshFrames.Fresh tenMegabytes() {
        return new FreshFrames.Fresh(Frame.ofLines(new byte[10 << 20], 1, 1), 1);
    }

    private static SpillPackage pack(long runId, int attempt) {
        return new SpillPackage(new SpillPackage.Key(runId, 1), attempt, null);
    }
}
