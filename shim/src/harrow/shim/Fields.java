package harrow.shim;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A protobuf message, read and written by field number. The numbers are in the proto folder. */
final class Fields {
  private UnknownFieldSet fields;

  Fields() {
    this(UnknownFieldSet.getDefaultInstance());
  }

  Fields(UnknownFieldSet fields) {
    this.fields = fields;
  }

  static Fields parse(byte[] bytes) throws Failure {
    try {
      return new Fields(UnknownFieldSet.parseFrom(bytes));
    } catch (InvalidProtocolBufferException e) {
      throw Failure.malformed();
    }
  }

  long number(int field, long otherwise) {
    List<Long> values = fields.getField(field).getVarintList();
    return values.isEmpty() ? otherwise : values.get(values.size() - 1);
  }

  boolean has(int field) {
    return fields.hasField(field);
  }

  List<byte[]> list(int field) {
    List<byte[]> values = new ArrayList<>();
    for (ByteString value : fields.getField(field).getLengthDelimitedList()) {
      values.add(value.toByteArray());
    }
    return values;
  }

  byte[] bytes(int field) {
    List<byte[]> values = list(field);
    return values.isEmpty() ? new byte[0] : values.get(values.size() - 1);
  }

  String text(int field) {
    return new String(bytes(field), StandardCharsets.UTF_8);
  }

  Fields remove(int field) {
    UnknownFieldSet.Builder kept = UnknownFieldSet.newBuilder();
    fields.asMap().forEach((number, value) -> {
      if (number != field) {
        kept.addField(number, value);
      }
    });
    fields = kept.build();
    return this;
  }

  Fields add(int field, long value) {
    return add(field, Field.newBuilder().addVarint(value));
  }

  Fields add(int field, boolean value) {
    return add(field, value ? 1 : 0);
  }

  Fields add(int field, byte[] value) {
    return add(field, Field.newBuilder().addLengthDelimited(ByteString.copyFrom(value)));
  }

  Fields add(int field, String value) {
    return add(field, Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8(value)));
  }

  Fields add(int field, Fields message) {
    return add(field, Field.newBuilder().addLengthDelimited(message.fields.toByteString()));
  }

  private Fields add(int field, Field.Builder value) {
    fields = fields.toBuilder().mergeField(field, value.build()).build();
    return this;
  }

  UnknownFieldSet build() {
    return fields;
  }
}
