# Rewrites a file of proto/ for protoc 2.5, whose runtime is the one that HBase 2 has.

# That release has no oneof. Its members are optional fields on the wire.
/^ *oneof /,/^ *}/ {
  /^ *oneof \|^ *}/d
  s/^\( *\)\([A-Za-z]\)/\1optional \2/
}

# Its lite runtime has no services, and drops the unknown fields that a worker must refuse.
s/^option optimize_for.*/option java_package = "harrow.shim.proto"; option java_generic_services = true;/
s/^package harrow.pb;/& option java_outer_classname = "Proto";/
s/^package harrow.worker.pb;/& option java_outer_classname = "WorkerProto";/
