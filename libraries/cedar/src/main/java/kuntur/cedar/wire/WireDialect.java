package kuntur.cedar.wire;

/** The encoding of values in frames. */
public enum WireDialect {
  /** Between two Kuntur processes. Values are lossless, and a refusal carries an error message. */
  KUNTUR,
  /** HTCondor's encoding during the handshake. Strings are NUL-terminated. */
  HTCONDOR_PLAINTEXT,
  /** HTCondor's encoding once frames are encrypted. Strings also have a length prefix. */
  HTCONDOR_ENCRYPTED
}
