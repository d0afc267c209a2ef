package kuntur.pool.filetransfer;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A job's standard output or error, and the job attributes that describe its latest attempt. */
public enum StandardStream {
  OUTPUT(FileTransferSpec.STDOUT, "standard output", "Stdout"),
  ERROR(FileTransferSpec.STDERR, "standard error", "Stderr");

  /** The attributes of both streams. A new attempt removes them. */
  public static final List<String> ATTRIBUTES =
      Stream.of(values())
          .flatMap(stream ->
              Stream.of(stream.tailAttribute, stream.digestAttribute, stream.sharedAttribute))
          .toList();

  public final String transferName;
  public final String description;

  /** Holds the last bytes of an attempt that did not succeed. */
  public final String tailAttribute;

  /** Holds the {@link StreamDigest} of what the attempt wrote. */
  public final String digestAttribute;

  /** Is set if the attempt wrote in place to a file that another job used at the same time. */
  public final String sharedAttribute;

  StandardStream(String transferName, String description, String attributePrefix) {
    this.transferName = transferName;
    this.description = description;
    tailAttribute = attributePrefix + "Tail";
    digestAttribute = attributePrefix + "Digest";
    sharedAttribute = attributePrefix + "IsShared";
  }

  public static Optional<StandardStream> fromTransferName(String transferName) {
    return Stream.of(values()).filter(stream -> stream.transferName.equals(transferName)).findAny();
  }

  /** Explains why a stream with {@link #sharedAttribute} is not shown. */
  public String describeSharing() {
    return "another job wrote to the file of this job's %s at the same time, so their text cannot be separated. Give each job its own file, such as out.$(Cluster).$(Process)"
        .formatted(description);
  }
}
