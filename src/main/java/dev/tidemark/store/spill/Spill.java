package dev.tidemark.store.spill;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.LargeRows;
import dev.tidemark.rows.Lines;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Stores, reads and deletes packages. It knows a run only by its id. */
@Service
public class Spill {
    private final ApplicationEventPublisher events;
    private final PackageTable packages;
    private final FrameTable frames;
    private final FreshFrames fresh;
    private final Keyring keyring;
    private final Quota quota;
    private final Splits splits;

    Spill(
            ApplicationEventPublisher events,
            PackageTable packages,
            FrameTable frames,
            FreshFrames fresh,
            Keyring keyring,
            Quota quota,
            Splits splits) {
        this.splits = splits;
        this.events = events;
        this.packages = packages;
        this.frames = frames;
        this.fresh = fresh;
        this.keyring = keyring;
        this.quota = quota;
    }

    /** Each attempt has frames of its own, so that one which was only paused cannot mix into its successor's. */
    public PackageWriter writer(long runId, int attempt, int draftNumber) {
        SpillPackage draft = new SpillPackage(new SpillPackage.Key(runId, draftNumber), attempt, keyring.activeKey());
        return new PackageWriter(draft, keyring, frames, fresh, quota, packages::insert);
    }

    public List<PackageInfo> list(long runId, int after, int limit) {
        return packages.following(runId, after, limit).stream()
                .map(SpillPackage::info)
                .toList();
    }

    /** The numbers of a run's packages, split by split. For a load, that is the order of their keys. */
    public List<Integer> numbersBySplit(long runId) {
        return packages.numbersBySplit(runId);
    }

    public PackageInfo info(long runId, int number) {
        return get(runId, number).info();
    }

    /** Announces a reader of a live run, until the returned action withdraws it. */
    public Runnable follow(long runId) {
        fresh.follow(runId);
        return () -> fresh.unfollow(runId);
    }

    /** Gives a package's frames in order, each checked first. No transaction is open while the reader runs. */
    public void read(long runId, int number, Frame.Reader reader) throws IOException {
        SpillPackage stored = get(runId, number);
        stored.requireKnownFormat();
        long next = 0;
        int rows = 0;
        while (next < stored.storedBytes()) {
            int freshBytes = fresh.sizeOf(stored, next);
            if (freshBytes > 0) {
                // A large frame counts against the room for fresh ones until it has its turn.
                try (LargeRows.Turn turn = LargeRows.FROM_SPILL.awaitTurn(freshBytes)) {
                    FreshFrames.Fresh made = fresh.take(stored, next);
                    if (made != null) {
                        reader.accept(made.frame());
                        made.frame().release();
                        next += made.storedBytes();
                        rows += made.frame().rows();
                    }
                }
                continue;
            }
            List<StoredFrame> fetched = frames.from(stored, next);
            if (fetched.isEmpty()) {
                throw damaged(runId, number);
            }
            for (StoredFrame frame : fetched) {
                fresh.discard(stored, next);
                next += pass(stored, frame, next, reader);
                rows += frame.rows();
            }
        }
        if (rows != stored.info().rows()) {
            throw damaged(runId, number);
        }
    }

    /** The key of a package's last row, in the spelling of {@code Row.text}. No checkpoint is stored apart from it. */
    public List<String> lastKey(long runId, int number, List<String> keyColumns) {
        AtomicInteger rowsLeft = new AtomicInteger(info(runId, number).rows());
        List<String> key = new ArrayList<>();
        try {
            read(runId, number, frame -> {
                if (rowsLeft.addAndGet(-frame.rows()) == 0) {
                    byte[] lines = frame.lines();
                    key.addAll(Lines.keyAt(lines, Lines.skip(lines, 0, frame.rows() - 1), keyColumns));
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return key;
    }

    @Transactional(propagation = Propagation.MANDATORY)
    public void delete(long runId) {
        packages.deleteOf(runId);
        frames.deleteOf(runId);
        splits.deleteOf(runId);
    }

    /** The size of all packages as they are stored. */
    public long storedBytes() {
        return packages.storedBytes();
    }

    public long quotaBytes() {
        return quota.limit();
    }

    /** Gives the frame's stored size. */
    private int pass(SpillPackage owner, StoredFrame listed, long start, Frame.Reader reader) throws IOException {
        try (LargeRows.Turn turn = LargeRows.FROM_SPILL.awaitTurn(listed.bytes())) {
            StoredFrame frame =
                    listed.data().length > 0 ? listed : frames.at(owner, start).orElse(listed);
            Frame opened = open(owner, frame, start);
            reader.accept(opened);
            opened.release();
            return frame.data().length;
        }
    }

    private Frame open(SpillPackage owner, StoredFrame frame, long expectedStart) {
        byte[] place = owner.placeOf(expectedStart, frame.rows(), frame.bytes());
        if (frame.checksum() != StoredFrame.checksum(place, frame.data())) {
            throw damaged(owner.id().runId(), owner.id().number());
        }
        String keyId = owner.keyId();
        return Frame.ofZstd(
                keyId == null ? frame.data() : keyring.open(keyId, place, frame.data()), frame.bytes(), frame.rows());
    }

    private SpillPackage get(long runId, int number) {
        return packages.find(runId, number).orElseThrow(() -> damaged(runId, number));
    }

    private Problem damaged(long runId, int number) {
        events.publishEvent(new PackageDamaged(runId, number));
        return ProblemCode.SPILL_UNREADABLE.because(
                "Package " + number + " is damaged, or was deleted while it was being read. Ask for the next delta.");
    }
}
