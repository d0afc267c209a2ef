package kuntur.cedar.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import org.junit.jupiter.api.Test;

class RefusalCodecTest {
  @Test
  void everyCodeRoundTrips() {
    for (ErrorCode code : ErrorCode.values()) {
      Refusal decoded = RefusalCodec.decode(RefusalCodec.encode(new Refusal(code, "NOT_FOUND: a")));
      assertThat(decoded.code()).isEqualTo(code);
      assertThat(decoded).hasMessage("NOT_FOUND: a");
      ClassAd response = RefusalCodec.addCode(ClassAd.EMPTY, code);
      assertThat(RefusalCodec.readCode(response, ErrorCode.UNKNOWN)).isEqualTo(code);
      assertThat(ErrorCode.fromDetailedExitStatus(code.detailedExitStatus())).isEqualTo(code);
    }
  }

  @Test
  void textWithoutAKnownCodeIsPreserved() {
    for (String text : List.of("", ": a", "no code", "cannot spool: a", "FUTURE_CODE: a")) {
      assertThat(RefusalCodec.decode(text).code()).isEqualTo(ErrorCode.UNKNOWN);
      assertThat(RefusalCodec.decode(text)).hasMessage(text);
    }
  }
}
