package kuntur.pool.filetransfer;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.os.OpenFile;
import kuntur.pool.JobStatus;
import kuntur.pool.LenientUrls;

/**
 * Reads a stream of a job that is not running: from its file if that still has the job's bytes, and
 * otherwise from the tail in the job's ad.
 */
public record RecordedStream(ClassAd job, StandardStream stream) {
  /**
   * A part of the stream.
   *
   * @param isTail whether the excerpt's offsets are relative to the tail, and not to the stream
   * @param note why the stream's file is not shown, or empty
   */
  public record Chunk(FileChunk excerpt, boolean isTail, String note) {}

  public Chunk read(FileChunk.Request request) throws IOException {
    FileTransferSpec transferSpec = new FileTransferSpec(job);
    boolean isMerged = stream == StandardStream.ERROR && transferSpec.mergesStreams();
    if (job.has(stream.sharedAttribute)) {
      return readTail(request, stream.describeSharing());
    }
    Optional<Path> file = transferSpec.findDeliveredFile(stream.transferName);
    if (file.isEmpty()) {
      boolean isFileExpected =
          JobStatus.of(job) == JobStatus.COMPLETED
              && transferSpec.getStreamPath(stream.transferName).isPresent()
              && !isMerged;
      return readTail(request, isFileExpected ? describeFile("is not on this machine") : "");
    }
    try (OpenFile content = OpenFile.openForReading(file.get())) {
      Optional<StreamDigest> digest = findDigest(content);
      if (digest.isPresent()) {
        long start = computeStart(request, digest.get().size());
        byte[] bytes =
            StreamDigest.readRange(content, start, computeEnd(request, start, digest.get().size()));
        // Verifying after the read also detects a writer that started in between.
        if (digest.get().isPrefixOf(content)) {
          return new Chunk(new FileChunk(start, bytes), false, "");
        }
      }
    }
    return readTail(
        request,
        describeFile(
            JobStatus.of(job) == JobStatus.HELD
                ? "has not been delivered"
                : "has been overwritten since the job wrote it"));
  }

  /** Records of earlier releases have no digest. For them, the modification time decides. */
  private Optional<StreamDigest> findDigest(OpenFile content) throws IOException {
    if (job.has(stream.digestAttribute)) {
      return StreamDigest.parse(job.getString(stream.digestAttribute, ""));
    }
    long modifiedSeconds = content.readStatus().modifiedTime().getEpochSecond();
    return modifiedSeconds <= job.getLong(JobAttributes.COMPLETION_DATE, 0)
        ? Optional.of(StreamDigest.compute(content, content.readSize()))
        : Optional.empty();
  }

  private String describeFile(String problem) {
    String destination =
        LenientUrls.redact(new FileTransferSpec(job).getDestination(stream.transferName));
    return "%s, the file of this job's %s, %s".formatted(destination, stream.description, problem);
  }

  private Chunk readTail(FileChunk.Request request, String note) {
    byte[] tail = Bytes.encode(job.getString(stream.tailAttribute, ""));
    int start = (int) computeStart(request, tail.length);
    byte[] bytes = Arrays.copyOfRange(tail, start, (int) computeEnd(request, start, tail.length));
    return new Chunk(new FileChunk(start, bytes), true, note);
  }

  private static long computeStart(FileChunk.Request request, long size) {
    return request.offset() < 0
        ? Math.max(0, size - request.maxBytes())
        : Math.min(size, request.offset());
  }

  private static long computeEnd(FileChunk.Request request, long start, long size) {
    return Math.min(size, start + request.maxBytes());
  }
}
