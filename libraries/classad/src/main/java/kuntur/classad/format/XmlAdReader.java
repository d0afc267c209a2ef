package kuntur.classad.format;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.UNDEFINED;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.RealFormat;
import kuntur.classad.Value;
import org.jspecify.annotations.Nullable;

/**
 * Reads HTCondor's XML format, which has a small fixed set of tags. It loads no DTD and defines no
 * entities.
 */
final class XmlAdReader {
  private static final Pattern TAG =
      Pattern.compile("(/?\\w++)(?:\\s++\\w++\\s*+=\\s*+(?:\"([^\"]*+)\"|'([^']*+)'))?\\s*+(/?)");
  private static final Pattern ENTITY =
      Pattern.compile("&(?:(lt|gt|amp|quot|apos)|#(\\d{1,6})|#x(\\p{XDigit}{1,5}));");

  private record Tag(String name, String attribute, boolean isEmpty) {}

  private final InputBuffer in;

  XmlAdReader(InputBuffer in) {
    this.in = in;
  }

  @Nullable ClassAd readNextAd() throws IOException {
    while (skipCommentsAndDeclarations() >= 0) {
      Tag tag = readTag();
      if (tag.name.equals("c")) {
        return readAd(tag, 0);
      } else if (!tag.name.endsWith("classads")) {
        throw in.createFormatException("expected <c> to begin an ad");
      }
    }
    return null;
  }

  private ClassAd readAd(Tag openingTag, int depth) throws IOException {
    ClassAd.Builder ad = ClassAd.builder();
    int count = 0;
    for (Tag tag = readChildTag(openingTag); tag != null; tag = readChildTag(openingTag)) {
      if (!tag.name.equals("a") || tag.attribute.isEmpty()) {
        throw in.createFormatException("expected <a n=\"Name\"> or </c>");
      }
      in.checkAttributeCount(++count);
      ad.set(tag.attribute, readValue(readTag(), depth + 1));
      readClosingTag(tag);
    }
    return ad.build();
  }

  private Expr readValue(Tag tag, int depth) throws IOException {
    in.checkNesting(depth);
    if (tag.name.equals("c")) {
      return new Expr.AdExpr(readAd(tag, depth));
    } else if (tag.name.equals("l")) {
      List<Expr> items = new ArrayList<>();
      for (Tag item = readChildTag(tag); item != null; item = readChildTag(tag)) {
        items.add(readValue(item, depth + 1));
      }
      return new Expr.ListExpr(items);
    }
    int line = in.line;
    String text = tag.isEmpty ? "" : unescape(in.readText(in.findDistanceTo('<')));
    readClosingTag(tag);
    return switch (tag.name) {
      case "un" -> UNDEFINED;
      case "er" -> ERROR;
      case "b" -> Expr.of(tag.attribute.equals("t"));
      case "s" -> in.parseExpression('"' + escapeQuotes(text) + '"', line);
      case "e" -> in.parseExpression(text, line);
      case "at" -> in.parseExpression("absTime(" + Expr.of(text) + ")", line);
      case "rt" -> in.parseExpression("relTime(" + Expr.of(text) + ")", line);
      case "r" ->
          Expr.of(
              RealFormat.parsePrefix(text)
                  .orElseThrow(() -> in.createFormatException("<r> must hold a real")));
      case "i" -> {
        if (!(in.parseExpression(text, line) instanceof Value.Int number)) {
          throw in.createFormatException("<i> must hold an integer");
        }
        yield number;
      }
      default -> throw in.createFormatException("<" + tag.name + "> is not a ClassAd value");
    };
  }

  /** A string element uses the new syntax's escapes, but its quotes are unescaped. */
  private static String escapeQuotes(String text) {
    StringBuilder escaped = new StringBuilder();
    boolean afterBackslash = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      escaped.append(c == '"' && !afterBackslash ? "\\" : "").append(c);
      afterBackslash = c == '\\' && !afterBackslash;
    }
    return afterBackslash ? escaped + "\\" : escaped.toString();
  }

  /** Returns the next tag inside an element, or null at its end. */
  private @Nullable Tag readChildTag(Tag parent) throws IOException {
    Tag tag = parent.isEmpty ? null : readTag();
    return tag == null || tag.name.equals("/" + parent.name) ? null : tag;
  }

  private void readClosingTag(Tag openingTag) throws IOException {
    if (readChildTag(openingTag) != null) {
      throw in.createFormatException("expected </" + openingTag.name + ">");
    }
  }

  private Tag readTag() throws IOException {
    skipCommentsAndDeclarations();
    in.expect("<");
    Matcher match = TAG.matcher(in.readText(in.findDistanceTo('>')));
    in.expect(">");
    if (!match.matches()) {
      throw in.createFormatException("this tag is malformed");
    }
    String attribute = Objects.requireNonNullElse(match.group(match.group(2) == null ? 3 : 2), "");
    return new Tag(match.group(1), unescape(attribute), !match.group(4).isEmpty());
  }

  private int skipCommentsAndDeclarations() throws IOException {
    while (in.skipWhitespace() == '<' && (in.peek(1) == '?' || in.peek(1) == '!')) {
      in.skipPast(in.tryConsume("<!--") ? "-->" : ">");
    }
    return in.peek(0);
  }

  private static String unescape(String text) {
    return text.indexOf('&') < 0
        ? text
        : ENTITY
            .matcher(text)
            .replaceAll(entity ->
                Matcher.quoteReplacement(
                    switch (String.valueOf(entity.group(1))) {
                      case "lt" -> "<";
                      case "gt" -> ">";
                      case "amp" -> "&";
                      case "quot" -> "\"";
                      case "apos" -> "'";
                      default ->
                          Character.toString(
                              entity.group(2) != null
                                  ? Integer.parseInt(entity.group(2))
                                  : Integer.parseInt(entity.group(3), 16));
                    }));
  }
}
