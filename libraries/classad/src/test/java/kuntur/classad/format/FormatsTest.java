package kuntur.classad.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.ClassAdLimits;
import kuntur.classad.Expr;
import kuntur.classad.RandomExpressions;
import kuntur.classad.Value;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FormatsTest {
  private static List<ClassAd> readAds(byte[] bytes) throws IOException {
    return new AdReader(new ByteArrayInputStream(bytes), "f", null).readAll();
  }

  private static byte[] writeAds(AdFormat format, List<ClassAd> ads) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    AdWriter writer = new AdWriter(out, format);
    for (ClassAd ad : ads) {
      writer.write(ad);
    }
    writer.finish();
    return out.toByteArray();
  }

  @Property(seed = "1", tries = 100)
  void writtenAdsAreReadBack(@ForAll long seed) throws IOException {
    RandomExpressions random = new RandomExpressions(seed);
    List<ClassAd> ads =
        List.of(random.generateAd().with("n", 1), random.generateAd().with("s", "q\"\\\n\uDCFF<é"));
    for (AdFormat format :
        List.of(AdFormat.NEW, AdFormat.JSON, AdFormat.JSON_LINES, AdFormat.XML)) {
      assertThat(readAds(writeAds(format, ads))).hasToString(ads.toString());
    }
  }

  @Property(seed = "2", tries = 200)
  void storedFormIsLossless(@ForAll long seed, @ForAll String text) {
    RandomExpressions random = new RandomExpressions(seed);
    ClassAd parent = random.generateAd().with("gone = 'now'", 1);
    ClassAd own = ClassAd.parse(new Expr.AdExpr(random.generateAd()).toExactSyntax());
    ClassAd job =
        own.toBuilder()
            .parent(parent)
            .remove("gone = 'now'")
            .set("Text", text)
            .set("Real", 0.1 + 0.2)
            .build();
    assertThat(new StoredForm().decode(StoredForm.encode(job), parent).getEntries())
        .isEqualTo(job.getEntries());
  }

  @ParameterizedTest
  @EnumSource(AdFormat.class)
  void toleratesByteOrderMarkCrlfAndExtraWhitespace(AdFormat format) throws IOException {
    List<ClassAd> ads =
        List.of(ClassAd.parse("[A = \"C:\\\\\"; B = A + 1]"), ClassAd.parse("[A = {1.5}]"));
    String canonical = Bytes.decode(writeAds(format, ads));
    for (String variant :
        List.of(
            "\uFEFF" + canonical,
            canonical.replace("\n", "\r\n"),
            "\n\n" + canonical.strip(),
            canonical.replace("\n", " \t\n\t").replace(" = ", "\t=\t"))) {
      assertThat(readAds(Bytes.encode(variant))).isEqualTo(ads);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          A = 1||B = 4K -> f:3: a number takes no unit
          A = 1|nonsense -> f:2: expected a line of the form Name = value
          [a = 1]|[b = 1;|c = ] -> f:3: expected a value
          [a = 1]|[b = "x] -> f:2: the ad that begins here is never closed
          [{"a": 1|"b": 2}] -> f:2: expected a comma
          <c>|<a n="a"><i>1.5</i></a></c> -> f:2: <i> must hold an integer
          <c>|<a n="a"> -> f:2: expected < but the file ends
          """)
  void errorsReportLineAndCause(String text, String message) {
    assertThatThrownBy(() -> readAds(Bytes.encode(text.replace('|', '\n'))))
        .isInstanceOf(AdFormatException.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void storedFormPreservesQuotedNamesAndExtremeTimes() {
    Value.AbsTime farFuture = new Value.AbsTime(1L << 40, 7);
    Value.RelTime duration = new Value.RelTime(61);
    ClassAd ad =
        new StoredForm()
            .decode(
                StoredForm.encode(ClassAd.EMPTY.with("-\0\n", farFuture).with("span", duration)));
    assertThat(ad.evaluate("-\0\n")).isEqualTo(farFuture);
    assertThat(ad.evaluate("span")).isEqualTo(duration);
  }

  @Test
  void xmlWritesUnusualRealsAsHtcondorDoes() {
    assertThat(
            AdWriter.toText(
                ClassAd.parse("[A = {0.0, real(\"INF\"), relTime(\"1:00\")}]"), AdFormat.XML))
        .contains("<r>0.0</r><e>real(\"INF\")</e><r>6.000000000000000E+01</r>");
  }

  @Test
  void oversizedAdsAreRejected() {
    assertThatThrownBy(() ->
            readAds(Bytes.encode("A = \"" + "x".repeat(ClassAdLimits.MAX_TEXT_SIZE + (1 << 20)))))
        .hasMessageContaining("larger than the limit");
    assertThatThrownBy(
            () -> readAds(Bytes.encode("A = 1\n".repeat(ClassAdLimits.MAX_ATTRIBUTES + 1))))
        .hasMessageContaining("attributes");
    assertThatThrownBy(() -> readAds(Bytes.encode("{\"a\":" + "[".repeat(100_000))))
        .hasMessageContaining("nested");
  }

  @Test
  void lineThatExtendsPredictedLineIsReparsed() throws IOException {
    String repeatedAds = "A = 1\nB = 2\n\n".repeat(3);
    assertThat(readAds(Bytes.encode(repeatedAds + "A = 1\nB = 23\n")).getLast())
        .hasToString("[ A = 1; B = 23 ]");
    assertThatThrownBy(() -> readAds(Bytes.encode(repeatedAds + "A = 1\nB = 2 2\n")))
        .hasMessageStartingWith("f:11:");
  }

  @Test
  void adsOfOneFileShareRepeatedExpressions() throws IOException {
    List<ClassAd> ads = readAds(Bytes.encode("Start = Cpus > 1\n\n".repeat(10_000)));
    assertThat(ads).hasSize(10_000);
    assertThat(ads.getLast().lookup("Start")).isSameAs(ads.getFirst().lookup("Start"));
  }
}
