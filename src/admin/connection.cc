#include "admin/connection.h"

#include "embedded/hfile_folder.h"
#include "hbase/cluster.h"

namespace harrow::admin {

Connection::Connection(const Place& place, embedded::TriggerWatch watch) {
  if (place.kind == Place::Kind::kStore) {
    cluster_ = embedded::OpenStore(place.where, std::move(watch));
  } else if (place.kind == Place::Kind::kHFiles) {
    cluster_ = embedded::OpenHFileFolder(place.where);
  } else {
    session_ = std::make_unique<hbase::Session>(hbase::ParseAddress(place.where), place.login);
    cluster_ = std::make_unique<hbase::RemoteCluster>(*session_);
  }
}

}  // namespace harrow::admin
