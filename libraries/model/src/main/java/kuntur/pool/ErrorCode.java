package kuntur.pool;

import java.util.Optional;
import java.util.stream.Stream;

/**
 * The category of a {@link Refusal}. The constants' names are sent over the network, so they must
 * not change.
 */
public enum ErrorCode {
  /** The request is invalid, regardless of the pool's state. */
  INVALID_ARGUMENT(65),
  /** The job, machine or other object that the request names does not exist. */
  NOT_FOUND(66),
  /** The caller's credentials are missing or invalid. */
  UNAUTHENTICATED(67),
  /** The caller is not authorized to make the request. */
  PERMISSION_DENIED(77),
  /** The request conflicts with the current state or configuration. */
  FAILED_PRECONDITION(78),
  /** A quota is exhausted. The request may succeed when usage has dropped. */
  LIMIT_EXCEEDED(73),
  /** The server does not implement the request. */
  UNSUPPORTED(76),
  /** A role, machine or disk that the request needs is unavailable. A retry may succeed. */
  UNAVAILABLE(69),
  /** The database is unreachable. The requested change may still be committed later. */
  DATABASE_UNAVAILABLE(75),
  /** A bug in Kuntur. */
  INTERNAL(70),
  /** The peer sent no error code that this version defines. HTCondor's daemons send none. */
  UNKNOWN(1);

  /**
   * The environment variable that, if {@code true}, makes a command exit with {@link
   * #detailedExitStatus}. By default every failure exits with 1, as in HTCondor's tools.
   */
  public static final String DETAILED_EXIT_STATUS_VARIABLE = "KUNTUR_DETAILED_EXIT_STATUS";

  private final int detailedExitStatus;

  ErrorCode(int detailedExitStatus) {
    this.detailedExitStatus = detailedExitStatus;
  }

  /** The closest status in {@code sysexits.h}. No two codes share one. */
  public int detailedExitStatus() {
    return detailedExitStatus;
  }

  public static ErrorCode fromDetailedExitStatus(int exitStatus) {
    return Stream.of(values())
        .filter(code -> code.detailedExitStatus == exitStatus)
        .findFirst()
        .orElse(UNKNOWN);
  }

  public static Optional<ErrorCode> fromName(String name) {
    return Stream.of(values()).filter(code -> code.name().equals(name)).findFirst();
  }
}
