package dev.tidemark.store.spill;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FreshFramesTest {
    private static final SpillPackage FIRST = pack(1, 1);
    private static final FreshFrames.Fresh TEN_MEGABYTES =
            new FreshFrames.Fresh(new Frame(1, 1, new byte[1], new byte[10 << 20]), 1);

    private final FreshFrames frames = new FreshFrames();

    @Test
    void aFrameIsGivenOnceAndOnlyForTheAttemptThatMadeIt() {
        frames.follow(1);
        frames.offer(FIRST, 0, TEN_MEGABYTES);

        assertThat(frames.take(pack(1, 2), 0)).isNull();
        assertThat(frames.take(FIRST, 0)).isSameAs(TEN_MEGABYTES);
        assertThat(frames.take(FIRST, 0)).isNull();
    }

    @Test
    void nothingIsKeptForARunThatNobodyFollows() {
        frames.follow(2);
        frames.offer(FIRST, 0, TEN_MEGABYTES);

        assertThat(frames.take(FIRST, 0)).isNull();
    }

    @Test
    void theRoomIsBoundedAndComesBackWithTheLastFollower() {
        SpillPackage other = pack(2, 1);
        frames.follow(1);
        frames.follow(1);
        frames.follow(2);
        frames.offer(FIRST, 0, TEN_MEGABYTES);
        frames.offer(FIRST, 1, TEN_MEGABYTES);

        frames.unfollow(1);
        frames.offer(other, 0, TEN_MEGABYTES);
        frames.unfollow(1);
        frames.offer(other, 1, TEN_MEGABYTES);

        assertThat(frames.take(other, 0)).isNull();
        assertThat(frames.take(other, 1)).isSameAs(TEN_MEGABYTES);
    }

    private static SpillPackage pack(long runId, int attempt) {
        return new SpillPackage(new SpillPackage.Key(runId, 1), attempt, null);
    }
}
