package sim

func thinPoolRoutes() routes {
	return routes{"GET " + nodePath + "/disks/lvmthin": listThinPools}
}

func listThinPools(c *call) (any, error) {
	const metadata = 8 * GiB
	var rows []object
	for _, st := range c.state.Storages {
		if st.Type == "lvmthin" && st.configuredOn(c.node.Name) {
			space := st.On(c.node.Name)
			rows = append(rows, object{
				"lv": st.Settings["thinpool"], "vg": st.Settings["vgname"], "lv_size": space.Total, "used": space.Used,
				"metadata_size": metadata, "metadata_used": int64(c.node.ThinMetadataUse * float64(metadata)),
			})
		}
	}
	return rows, nil
}
