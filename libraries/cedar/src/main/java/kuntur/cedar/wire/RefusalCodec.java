package kuntur.cedar.wire;

import kuntur.classad.ClassAd;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * Encodes and decodes a {@link Refusal} between two Kuntur peers. HTCondor peers receive neither
 * encoding.
 */
public final class RefusalCodec {
  private static final String SEPARATOR = ": ";

  private RefusalCodec() {}

  /**
   * Returns {@code CODE: message}, which a peer that does not know the error code can display
   * unchanged.
   */
  public static String encode(Refusal refusal) {
    return refusal.code().name() + SEPARATOR + refusal.getMessage();
  }

  public static Refusal decode(String text) {
    int codeLength = Math.max(0, text.indexOf(SEPARATOR));
    return ErrorCode.fromName(text.substring(0, codeLength))
        .map(code -> new Refusal(code, text.substring(codeLength + SEPARATOR.length())))
        .orElseGet(() -> new Refusal(ErrorCode.UNKNOWN, text));
  }

  /** Adds {@code code} to a response that reports a failure as an ad. */
  public static ClassAd addCode(ClassAd response, ErrorCode code) {
    return response.with(ProtocolAttributes.KUNTUR_ERROR_CODE, code.name());
  }

  public static ErrorCode readCode(ClassAd response, ErrorCode defaultCode) {
    return ErrorCode.fromName(response.getString(ProtocolAttributes.KUNTUR_ERROR_CODE, ""))
        .orElse(defaultCode);
  }
}
