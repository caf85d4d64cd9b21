<?xml version="1.0" encoding="UTF-8"?>
<mets:mets xmlns:mets="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="info:lc/xmlns/premis-v2 http://www.loc.gov/standards/premis/v2/premis-v2-0.xsd http://www.loc.gov/mods/v3 http://www.loc.gov/standards/mods/v3/mods-3-6.xsd http://www.loc.gov/METS/ http://www.loc.gov/standards/mets/mets.xsd http://www.loc.gov/mix/v10 http://www.loc.gov/standards/mix/mix10/mix10.xsd">
  <mets:metsHdr CREATEDATE="2027-01-02T14:40:14.983764">
    <mets:agent TYPE="OTHER" OTHERTYPE="SOFTWARE" ROLE="CREATOR">
      <mets:name>ocrd/core v3.13.3</mets:name>
    </mets:agent>
  </mets:metsHdr>
  <mets:dmdSec ID="DMDLOG_0001">
    <mets:mdWrap MDTYPE="MODS">
      <mets:xmlData>
        <mods:mods xmlns:mods="http://www.loc.gov/mods/v3">
          <mods:identifier type="purl">result</mods:identifier>
        </mods:mods>
      </mets:xmlData>
    </mets:mdWrap>
  </mets:dmdSec>
  <mets:amdSec ID="AMD">
    </mets:amdSec>
  <mets:fileSec>
    <mets:fileGrp USE="OCR-D-IMG">
      <mets:file ID="OCR-D-IMG_P_0001" MIMETYPE="image/png">
        <mets:FLocat xlink:href="OCR-D-IMG/OCR-D-IMG_P_0001.png" LOCTYPE="OTHER" OTHERLOCTYPE="FILE"/>
      </mets:file>
      <mets:file ID="OCR-D-IMG_P_0002" MIMETYPE="image/png">
        <mets:FLocat xlink:href="OCR-D-IMG/OCR-D-IMG_P_0002.png" LOCTYPE="OTHER" OTHERLOCTYPE="FILE"/>
      </mets:file>
    </mets:fileGrp>
    <mets:fileGrp USE="OCR-D-OCR">
      <mets:file ID="OCR-D-OCR_P_0001" MIMETYPE="application/vnd.prima.page+xml">
        <mets:FLocat xlink:href="OCR-D-OCR/OCR-D-OCR_P_0001.xml" LOCTYPE="OTHER" OTHERLOCTYPE="FILE"/>
      </mets:file>
      <mets:file ID="OCR-D-OCR_P_0002" MIMETYPE="application/vnd.prima.page+xml">
        <mets:FLocat xlink:href="OCR-D-OCR/OCR-D-OCR_P_0002.xml" LOCTYPE="OTHER" OTHERLOCTYPE="FILE"/>
      </mets:file>
    </mets:fileGrp>
    <mets:fileGrp USE="OCR-D-GT">
      <mets:file ID="OCR-D-GT_P_0001" MIMETYPE="application/vnd.prima.page+xml">
        <mets:FLocat xlink:href="OCR-D-GT/OCR-D-GT_P_0001.xml" LOCTYPE="OTHER" OTHERLOCTYPE="FILE"/>
      </mets:file>
    </mets:fileGrp>
  </mets:fileSec>
  <mets:structMap TYPE="PHYSICAL">
    <mets:div TYPE="physSequence">
      <mets:div TYPE="page" ID="P_0001">
        <mets:fptr FILEID="OCR-D-IMG_P_0001"/>
        <mets:fptr FILEID="OCR-D-OCR_P_0001"/>
        <mets:fptr FILEID="OCR-D-GT_P_0001"/>
      </mets:div>
      <mets:div TYPE="page" ID="P_0002">
        <mets:fptr FILEID="OCR-D-IMG_P_0002"/>
        <mets:fptr FILEID="OCR-D-OCR_P_0002"/>
      </mets:div>
    </mets:div>
  </mets:structMap>
</mets:mets>
